"""Pay-offs and metrics."""
