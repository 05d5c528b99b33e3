"""Words, topics, aspects, and text as a measurement."""
