"""Two blind banks of leaks planted in real tables.

The cases are model-written, after leaks known from real data sets.
"""
