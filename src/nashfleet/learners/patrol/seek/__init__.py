"""The default patrol learner."""
