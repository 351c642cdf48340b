"""The smallest team that meets some goals, with stated confidence."""
