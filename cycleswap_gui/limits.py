"""Stated limits. Input past one is refused with the limit named."""

ROWS = 1_000_000
COLUMNS = 1_000
BYTES = 500_000_000
SAMPLE_FROM = 100_000
FEWEST_ROWS = 20
CLASSES = 50
LEVELS = 200
TYPED_CHARACTERS = 20_000
SEED = 2**31 - 1
