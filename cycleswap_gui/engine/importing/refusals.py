"""The refusals that several kinds of file share."""

from cycleswap_gui import limits
from cycleswap_gui.errors import UserError

SAVE_AS_CSV = "Open it in a spreadsheet program, save it as “CSV UTF-8”, and open that file."


def check_bytes(count: int) -> None:
    if count > limits.BYTES:
        raise UserError(
            f"The file holds more than {limits.BYTES / 1e6:,g} MB of data, which is the limit.",
            "Save a copy with fewer rows or columns, and open that.",
        )


def check_rows(count: int) -> None:
    if count > limits.ROWS:
        raise UserError(
            f"The table has more than {limits.ROWS:,} rows, which is the limit.",
            "Save a copy with fewer rows, and open that.",
        )


def check_columns(count: int) -> None:
    if count > limits.COLUMNS:
        raise UserError(
            f"The table has more than {limits.COLUMNS:,} columns, which is the limit.",
            "Save a copy with only the columns that you need, and open that.",
        )


def no_rows() -> UserError:
    return UserError("The table is empty: it has no rows of data.", "Choose a table that has rows.")


def not_a_table() -> UserError:
    return UserError("This file is not a table.", "Choose a CSV, Excel, ODS or JSON file.")


def damaged(what: str) -> UserError:
    return UserError(f"This {what} is damaged or not complete.", "Download or save it again.")
