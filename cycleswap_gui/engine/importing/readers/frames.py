"""Cells from a DataFrame, and from a Stata file, which pandas reads as one."""

import io
import re
import struct
from collections.abc import Iterator

import pandas as pd

from cycleswap_gui.engine.importing.readers.builder import CellsBuilder, check_size
from cycleswap_gui.engine.importing.readers.files import READING, damaged, no_rows
from cycleswap_gui.engine.importing.readers.header import column_names
from cycleswap_gui.workspace import Cells

STATA_SIGNATURE = re.compile(rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00")
"""How a .dta file starts: with a tag since Stata 13, and with its format's number and byte order before that."""
STATA_BATCH_ROWS = 5_000


def cells_of(frame: pd.DataFrame) -> Cells:
    """Return every row and column of a DataFrame as text, so that it can be read as any file is.

    The rows are numbered from 1, and the index is not used. An empty or too large frame raises a `UserError`.
    """
    check_size(*frame.shape)
    if frame.empty:
        raise no_rows()
    columns = [_as_cells(column) for _, column in frame.items()]
    return Cells(_names(frame), columns, range(1, len(frame) + 1))


def float_columns(frame: pd.DataFrame) -> set[str]:
    """Return the names of a DataFrame's float columns. As text, their 1.234 cannot mean over a thousand."""
    return {name for name, dtype in zip(_names(frame), frame.dtypes, strict=True) if dtype.kind == "f"}


def _names(frame: pd.DataFrame) -> list[str]:
    """Return a DataFrame's column names as text, none of them empty and no two the same."""
    return column_names([str(name) for name in frame.columns])


def _as_cells(column: pd.Series) -> list[str]:
    """Return a column as a file would have it: 3.0 is "3", and a missing value is an empty cell."""
    if column.dtype.kind == "f":
        texts = [str(value).removesuffix(".0") for value in column.to_numpy()]
    else:
        texts = [str(value) for value in column.tolist()]
    return ["" if is_missing else text for text, is_missing in zip(texts, column.isna(), strict=True)]


def read_stata(content: bytes, table: CellsBuilder) -> set[str]:
    """Read a Stata (.dta) file. A value that has a label is read as its label.

    Parameters
    ----------
    content : the whole file.
    table : receives the column names and the rows.

    Returns
    -------
    The names of the float columns, whose decimal mark is known to be a point.
    """
    floats: set[str] = set()
    rows_before = 0
    try:
        for frame in _labelled_frames(content):
            table.progress(READING, 0.0)
            table.names = list(frame.columns)
            floats |= float_columns(frame)
            rows = [list(row) for row in zip(*cells_of(frame).columns, strict=True)]
            table.add(range(rows_before + 1, rows_before + len(rows) + 1), rows)
            rows_before += len(rows)
    except (ValueError, LookupError, TypeError, OverflowError, struct.error) as error:
        raise damaged("Stata file") from error
    table.header_row = None
    return floats


def _labelled_frames(content: bytes) -> Iterator[pd.DataFrame]:
    """Yield a Stata file's rows in batches, with each labelled value replaced by its label.

    pandas can do that itself, but it refuses a file in which two values have one label, as surveys often do.
    """
    with pd.read_stata(io.BytesIO(content), chunksize=STATA_BATCH_ROWS, convert_categoricals=False) as reader:
        label_sets = reader.value_labels()
        for frame in reader:
            # `_lbllist` names each column's set of labels. pandas has no public way to get it.
            for name, label_set in zip(frame.columns, reader._lbllist, strict=True):
                labels = frame[name].map(label_sets.get(label_set, {}))
                if labels.notna().any():
                    unlabelled = pd.Series(_as_cells(frame[name]), frame.index)
                    frame[name] = labels.where(labels.notna(), unlabelled)
            yield frame
