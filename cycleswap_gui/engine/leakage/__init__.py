"""Finding leaks: information that a model has in its test, but will not have in real use.

Small searches (`searches/`) propose candidates, and one measurement (`measure.py`) judges them all. Start at `scan.py`,
which runs both on a sample of the training rows. `fixes.py` takes a leak out of a table.
"""
