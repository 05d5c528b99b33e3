"""The Leakage tab."""
