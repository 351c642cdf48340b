"""Rounds, batches and results, for any learner and any game."""
