"""Sentence embeddings, which the screen calls Meaning."""
