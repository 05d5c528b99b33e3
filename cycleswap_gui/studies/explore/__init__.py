"""The Explore tab's studies."""
