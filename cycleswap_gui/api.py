"""CycleSwap's engine, for a notebook.

Each function does what the command of `cycleswap-cli` does, and takes its options as keywords: `--test-share 0.2` is
`test_share=0.2`, `--with a,b` is `others=["a", "b"]`, and a switch is `True`. A table is a DataFrame or a path.
Each returns a DataFrame, whose `attrs["notes"]` has what the command would print as notes. Bad input raises `UserError`.

>>> from cycleswap_gui import api
>>> api.compare()["rmse"].round(1).tolist()
[93.2, 88.7, 59.7, 40.6, 19.6]
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cycleswap_gui import cache
from cycleswap_gui.commands import results, sources
from cycleswap_gui.commands.request import Request
from cycleswap_gui.errors import UserError

__all__ = ["UserError", "compare", "find_leaks", "generate", "predict", "score"]

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str]
_NAME_OPTIONS = ("target", "group", "time")
_LIST_OPTIONS = ("text", "others", "where")
_FINDING_KEYS = ("kind", "verdict", "column", "evidence", "message", "with", "without")


def _as_option(name: str, value: Any) -> Any:
    """A keyword's value as the command line would give it. A DataFrame's columns may have numbers as their names."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        value = value.item()
    if name in ("source", "new") and not isinstance(value, pd.DataFrame | str | None):
        raise UserError(f"A table is a DataFrame or a path, and not a {type(value).__name__}.")
    if value is None or (name == "others" and isinstance(value, str)):
        return value
    if name in _LIST_OPTIONS:
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        return [str(each) for each in (value if is_list else [value])]
    return str(value) if name in _NAME_OPTIONS else value


@contextmanager
def _request(**options: Any) -> Iterator[Request]:
    """Afterwards old results are let go, since a notebook may stay open for days."""
    try:
        yield Request.of({name: _as_option(name, value) for name, value in options.items()})
    finally:
        cache.trim()


def _with_notes(frame: pd.DataFrame, request: Request, **more: Any) -> pd.DataFrame:
    frame.attrs = {**more, "notes": list(dict.fromkeys(filter(None, request.notes)))}
    return frame


def _with_usual_types(frame: pd.DataFrame) -> pd.DataFrame:
    """As `pd.read_csv` would give it: whole numbers as integers, and pandas' own type for texts."""
    is_whole = {name: cells.dtype == float and (cells % 1 == 0).all() for name, cells in frame.items()}
    return frame.astype({name: "int64" for name in frame if is_whole[name]}).infer_objects().copy()


def generate(dataset: str | None = None, rows: int | None = None, seed: int | None = None) -> pd.DataFrame:
    """A built-in data set, without its hidden truth. With no arguments, it is the lecture's.

    >>> listings = generate()
    >>> listings.shape, listings.columns.tolist()
    ((600, 5), ['book_value', 'shop', 'description', 'archived_text', 'price'])
    """
    with _request(dataset=dataset, rows=rows, seed=seed) as request:
        return _with_notes(_with_usual_types(results.generated(request).reset_index(drop=True)), request)


def score(texts: Iterable[str] | Table, **options: Any) -> pd.DataFrame:
    """VADER's scores, as NLTK gives them: a row for each text, with `compound`, `neg`, `neu` and `pos`.

    `texts` is one text, a list or a Series. It may also be a DataFrame or a `Path`, with `text=` to name the column.
    A missing text scores 0. The result has the index of the Series or the DataFrame.

    >>> score(["Some rust on the chain.", "Great bike!"])["compound"].tolist()
    [0.0, 0.6588]
    """
    source = texts if isinstance(texts, pd.DataFrame | os.PathLike) else None
    with _request(source=source, **options) as request:
        if isinstance(texts, pd.DataFrame | os.PathLike):
            read = results.texts_of_table(request)
        else:
            cells = pd.Series([texts] if isinstance(texts, str) else list(texts), dtype=object)
            read = [str(cell) for cell in cells.where(cells.notna(), "")]
        frame = pd.DataFrame(results.scores(read), columns=list(results.SCORES), dtype=float)
        if isinstance(texts, pd.Series | pd.DataFrame):
            frame.index = texts.index
        return _with_notes(frame, request)


def compare(table: Table | None = None, **options: Any) -> pd.DataFrame:
    """Fits the models on one split. The result has a row for each, the baseline first.

    Its columns are `name`, `leaks`, the scores, `columns` and `verdict`. Its `attrs` have `headline`, `warnings`,
    `doubts`, `best`, `rows`, `task` and `classes`. Trust the headline only if `doubts` is empty.
    Without a table, these are the lecture's five models.

    >>> models = compare(generate(), target="price", text="description", others=["book_value", "shop"])
    >>> models["name"].tolist()
    ['Baseline', '+ Sentiment', '+ Keywords', 'Bag of words', 'TF-IDF']
    >>> models.attrs["doubts"]
    []
    """
    with _request(source=table, **options) as request:
        result = results.comparison(sources.workspace_of(request), request)
        return _with_notes(pd.DataFrame(result.pop("models")), request, **result)


def find_leaks(table: Table | None = None, **options: Any) -> pd.DataFrame:
    """Looks for leaks in every column. The result has a row for each finding, the most costly first.

    `with` and `without` are the affected model's score as it is, and once the finding is taken out.

    >>> found = find_leaks(generate(), target="price", text="archived_text", others=["book_value", "shop"])
    >>> found.loc[0, ["verdict", "column"]].tolist()
    ['leak', 'archived_text']
    """
    with _request(source=table, **options) as request:
        found = pd.DataFrame(results.findings(sources.workspace_of(request)), columns=list(_FINDING_KEYS))
        return _with_notes(found.astype({"with": float, "without": float}), request)


def predict(table: Table | None = None, new: Table | None = None, **options: Any) -> pd.DataFrame:
    """Learns from `table`, and predicts the rows of `new`. Without `new`, it predicts the rows whose target is missing.

    The result has those rows, and then `prediction`, the 90% range `low` and `high`, and `warning`.
    For classes it has `probability` in place of the range. `model=` chooses another than the best with no leak.

    >>> listings = generate()
    >>> predicted = predict(listings[:500], listings[500:], target="price", text="description", others="book_value")
    >>> predicted.columns[-4:].tolist()
    ['prediction', 'low', 'high', 'warning']
    >>> bool(predicted["price"].between(predicted["low"], predicted["high"]).mean() > 0.8)
    True
    """
    with _request(source=table, new=new, **options) as request:
        frame, given = results.predictions(request), table if new is None else new
        if not isinstance(given, pd.DataFrame):
            return _with_notes(frame.reset_index(drop=True).infer_objects(), request)
        # The rows keep their own index and types. A DataFrame's rows are numbered from 1.
        rows, width = given.take(frame.index - 1), given.shape[1]
        renamed = [own if str(own) == name else name for own, name in zip(given, frame.columns, strict=False)]
        rows = rows.set_axis(renamed, axis="columns")
        for name in frame.columns[width:]:
            rows[name] = frame[name].to_numpy()
        return _with_notes(rows, request)
