"""Playing many runs side by side on a GPU."""
