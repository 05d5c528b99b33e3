"""Lexicons and data sets that ship with the app. CREDITS.md names their sources."""
