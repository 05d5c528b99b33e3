"""The Lexicon tab."""
