"""The Lessons menu, and what it opens."""
