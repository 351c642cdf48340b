"""What arrives of what is sent."""
