"""Scenarios by name and from files: the only room that knows every game and learner."""
