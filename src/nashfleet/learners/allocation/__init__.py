"""Learners for assignments, in which a robot knows the tasks and only its own chances."""
