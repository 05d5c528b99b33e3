"""Lexicon scorers, and the account of how VADER reached a score."""
