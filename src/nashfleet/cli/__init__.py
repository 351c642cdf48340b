"""The `nashfleet` command: a thin file for each of its commands."""
