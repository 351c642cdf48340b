"""Plans for a team whose robots each see only part of the world, and cannot talk as they act."""
