"""A DataFrame as a CSV file that is safe to open in a spreadsheet."""

from codecs import BOM_UTF8

import pandas as pd

from cycleswap_gui.panel.spreadsheet import escaped
from cycleswap_gui.progress import Progress, chunks

CELLS_AT_ONCE = 10_000
"""The table is written in parts of about this size. Between two parts, the window can answer and Cancel can act."""
FEWEST_ROWS_AT_ONCE = 100
"""A part of a very wide table still has this many rows."""


def as_csv(
    frame: pd.DataFrame, progress: Progress, digits: int | None = None, for_excel: bool = True
) -> bytes:
    """Return the content of a CSV file for a DataFrame: in UTF-8, with a header and no index.

    A text that a spreadsheet could run as a formula gets an apostrophe in front.

    Parameters
    ----------
    digits
        The most significant digits of a number. With None, numbers lose no precision.
    for_excel
        Adds the byte-order mark. Without it Excel garbles accents, and with it many scripts misread the header.
    """
    text_columns = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    rows_at_once = max(FEWEST_ROWS_AT_ONCE, CELLS_AT_ONCE // frame.shape[1])

    parts = [BOM_UTF8] if for_excel else []
    parts.append(_csv_lines(frame.head(0), digits, header=[escaped(name) for name in frame.columns]))
    for chunk in chunks(len(frame), rows_at_once, "Writing the table", progress):
        rows = frame.iloc[chunk].copy()
        for name in text_columns:
            rows[name] = pd.Series(map(escaped, rows[name]), rows.index, dtype=object)
        parts.append(_csv_lines(rows, digits, header=False))
    return b"".join(parts)


def _csv_lines(rows: pd.DataFrame, digits: int | None, header: list[str] | bool) -> bytes:
    """Return some rows as lines of CSV in UTF-8. Numbers are rounded to `digits` significant digits, unless it is None."""

    def number_as_text(value: float) -> str:
        return f"{value:.{digits}g}" if digits else repr(float(value)).removesuffix(".0")

    text = rows.to_csv(index=False, header=header, float_format=number_as_text, lineterminator="\r\n")
    # pandas would end a text at a null character when it reads the file.
    return text.replace("\0", "\ufffd").encode("utf-8", "replace")
