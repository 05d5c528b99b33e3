"""From a file's bytes to its cells: a reader for each kind of file, and what they share."""
