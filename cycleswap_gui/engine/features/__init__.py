"""From a table's columns to the numbers that a learner sees: a module per kind of feature. See `kinds.py`."""
