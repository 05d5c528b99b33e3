"""Files on disk: how they are written, and the workspace format with its migrations."""
