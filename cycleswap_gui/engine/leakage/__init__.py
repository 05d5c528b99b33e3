"""Finding leaks: small searches propose candidates, and one measurement judges them all. docs/leakage.md has the method."""
