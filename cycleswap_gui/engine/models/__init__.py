"""Splits, learners and scores."""
