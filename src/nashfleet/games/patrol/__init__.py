"""Who watches where."""
