"""One robot's next action and message."""
