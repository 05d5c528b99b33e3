"""Why a fitted model predicts what it does, and whether a row is like its training rows."""
