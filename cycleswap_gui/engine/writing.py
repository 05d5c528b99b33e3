"""A DataFrame as a CSV file that is safe to open in a spreadsheet."""

from codecs import BOM_UTF8

import pandas as pd

from cycleswap_gui.panel.spreadsheet import escaped
from cycleswap_gui.progress import Progress, chunks

CELLS_AT_ONCE = 10_000
"""Between two such parts, the window can answer and Cancel can act."""


def as_csv(
    frame: pd.DataFrame, progress: Progress, digits: int | None = None, for_excel: bool = True
) -> bytes:
    """UTF-8, with no index. A text that a spreadsheet could run as a formula gets an apostrophe in front.

    Numbers have at most `digits` significant digits; with None, they lose none.
    `for_excel` adds the byte-order mark. Without it Excel garbles accents, and with it many scripts misread the header.
    """

    def number(value: float) -> str:
        return f"{value:.{digits}g}" if digits else repr(float(value)).removesuffix(".0")

    def written(rows: pd.DataFrame, header: list[str] | bool) -> bytes:
        text = rows.to_csv(index=False, header=header, float_format=number, lineterminator="\r\n")
        # pandas would end a text at a null character when it reads the file.
        return text.replace("\0", "\ufffd").encode("utf-8", "replace")

    text_columns = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    parts = [BOM_UTF8 if for_excel else b"", written(frame.head(0), list(map(escaped, frame.columns)))]
    for some in chunks(len(frame), max(100, CELLS_AT_ONCE // frame.shape[1]), "Writing the table", progress):
        rows = frame.iloc[some].copy()
        for name in text_columns:
            rows[name] = pd.Series(map(escaped, rows[name]), rows.index, dtype=object)
        parts.append(written(rows, header=False))
    return b"".join(parts)
