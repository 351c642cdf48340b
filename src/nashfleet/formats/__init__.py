"""Files to checked values and back."""
