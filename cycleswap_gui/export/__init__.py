"""Files that the app writes."""
