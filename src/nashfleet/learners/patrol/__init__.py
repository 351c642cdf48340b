"""Learners of the patrol game."""
