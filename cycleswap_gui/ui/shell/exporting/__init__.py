"""What leaves the window: exports, code, and figures."""
