"""Stated limits. Input past one is refused with the limit named."""

ROWS = 1_000_000
COLUMNS = 1_000
BYTES = 500_000_000
ROW_CHARACTERS = 5_000_000
JSON_OBJECT_BYTES = 150_000_000
MEMORY = 800_000_000
"""For a table's cells. It leaves room on a 4 GB PC for the file, the app and the system; more is sampled."""
SAMPLE_FROM = 100_000
FEWEST_ROWS = 20
CLASSES = 50
LEVELS = 200
TYPED_CHARACTERS = 20_000
MEANING_ROWS = 50_000
MEANING_CHARACTERS = 10_000_000
"""In the distinct sentences of one column."""
SEED = 2**31 - 1
