"""`accord`, the default for assignments. Start with `policy`."""
