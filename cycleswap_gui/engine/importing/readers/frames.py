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

STATA = re.compile(rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00")
ROWS_AT_ONCE = 5_000


def _texts(cells: pd.Series) -> list[str]:
    """A column as a file would have it, with "" for a missing value."""
    if cells.dtype.kind == "f":
        texts = [str(value).removesuffix(".0") for value in cells.to_numpy()]
    else:
        texts = [str(value) for value in cells.tolist()]
    return ["" if is_missing else text for text, is_missing in zip(texts, cells.isna(), strict=True)]


def names_with_a_decimal_point(frame: pd.DataFrame) -> set[str]:
    """These columns hold numbers already, so their 1.234 cannot mean a thousand."""
    names = column_names(list(map(str, frame.columns)))
    return {name for name, dtype in zip(names, frame.dtypes, strict=True) if dtype.kind == "f"}


def cells_of(frame: pd.DataFrame) -> Cells:
    """Every row and column, in order. The rows are numbered from 1, and the index is not used."""
    check_size(*frame.shape)
    if frame.empty:
        raise no_rows()
    columns = [_texts(cells) for _, cells in frame.items()]
    return Cells(column_names(list(map(str, frame.columns))), columns, range(1, len(frame) + 1))


def read_stata(content: bytes, table: CellsBuilder) -> set[str]:
    """A value with a label is read as its label. Returns `names_with_a_decimal_point`."""
    with_a_point, done = set[str](), 0
    try:
        for frame in _labelled_parts(content):
            table.progress(READING, 0.0)
            table.names = list(frame.columns)
            with_a_point |= names_with_a_decimal_point(frame)
            rows = [list(row) for row in zip(*cells_of(frame).columns, strict=True)]
            table.add(range(done + 1, done + len(rows) + 1), rows)
            done += len(rows)
    except (ValueError, LookupError, TypeError, OverflowError, struct.error) as error:
        raise damaged("Stata file") from error
    table.header_row = None
    return with_a_point


def _labelled_parts(content: bytes) -> Iterator[pd.DataFrame]:
    """pandas' own conversion of labels refuses a file in which two values have one label, as surveys often do."""
    with pd.read_stata(io.BytesIO(content), chunksize=ROWS_AT_ONCE, convert_categoricals=False) as reader:
        label_sets = reader.value_labels()
        for frame in reader:
            for name, label_set in zip(frame.columns, reader._lbllist, strict=True):  # it has no public name
                labels = frame[name].map(label_sets.get(label_set, {}))
                if labels.notna().any():
                    unlabelled = pd.Series(_texts(frame[name]), frame.index)
                    frame[name] = labels.where(labels.notna(), unlabelled)
            yield frame
