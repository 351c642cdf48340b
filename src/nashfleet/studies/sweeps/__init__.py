"""A grid of settings, run into one table on threads or on a cluster."""
