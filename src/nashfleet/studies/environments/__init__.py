"""The two problems as PettingZoo environments."""
