"""Grids, moves, footprints and interest."""
