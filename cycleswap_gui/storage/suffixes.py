"""The endings of tables' file names. They are not in the importer, so that a file dialog need not load that."""

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (
    *DELIMITED_SUFFIXES,
    ".txt",
    ".gz",
    ".zip",
    ".dta",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
    *JSON_SUFFIXES,
)
