"""A lesson as slides, and the screen that the lecturer has beside them."""
