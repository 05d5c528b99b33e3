"""The document, and the runner that works out its studies."""
