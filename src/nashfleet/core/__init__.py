"""What every room shares: random streams, the compile seam, errors, limits, protocols."""
