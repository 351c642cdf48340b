"""One robot's estimate of what one teammate will do."""
