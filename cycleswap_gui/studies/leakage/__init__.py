"""The Leakage tab's studies."""
