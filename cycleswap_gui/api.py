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
"""The options that name one column."""
_LIST_OPTIONS = ("text", "others", "where")
"""The options that take a list, for which one item alone may be given too."""
_FINDING_KEYS = ("kind", "verdict", "column", "evidence", "message", "with", "without")


def _as_option(name: str, value: Any) -> Any:
    """Return a keyword's value as the command line would give it.

    Columns become text, since a DataFrame's columns may have numbers as their names.
    """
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
        items = value if is_list else [value]
        return [str(item) for item in items]
    return str(value) if name in _NAME_OPTIONS else value


@contextmanager
def _request(**options: Any) -> Iterator[Request]:
    """Give a call's keywords as a `Request`, and trim the cache afterwards: a notebook may stay open for days."""
    try:
        yield Request.of({name: _as_option(name, value) for name, value in options.items()})
    finally:
        cache.trim()


def _with_notes(frame: pd.DataFrame, request: Request, **more: Any) -> pd.DataFrame:
    """Put the request's notes, each once, and any `more` keys into a result's `attrs`. Return that result."""
    frame.attrs = {**more, "notes": list(dict.fromkeys(filter(None, request.notes)))}
    return frame


def _with_usual_types(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy with the types of `pd.read_csv`: whole numbers as integers, and pandas' own type for texts."""
    whole = [name for name, cells in frame.items() if cells.dtype == float and (cells % 1 == 0).all()]
    return frame.astype(dict.fromkeys(whole, "int64")).infer_objects().copy()


def generate(dataset: str | None = None, rows: int | None = None, seed: int | None = None) -> pd.DataFrame:
    """Return a built-in data set, without its hidden truth. With no arguments, it is the lecture's.

    Parameters
    ----------
    dataset : its name, such as "cycleswap" or "hotels".
    rows : how many rows it has.
    seed : the same seed always gives the same rows.

    Examples
    --------
    >>> listings = generate()
    >>> listings.shape, listings.columns.tolist()
    ((600, 5), ['book_value', 'shop', 'description', 'archived_text', 'price'])
    """
    with _request(dataset=dataset, rows=rows, seed=seed) as request:
        frame = results.generated(request).reset_index(drop=True)
        return _with_notes(_with_usual_types(frame), request)


def score(texts: Iterable[str] | Table, **options: Any) -> pd.DataFrame:
    """Score the sentiment of texts with VADER, exactly as NLTK does.

    Parameters
    ----------
    texts : one text, a list or a Series; or a table, as a DataFrame or a `Path`. A missing text scores 0.
    **options : for a table, `text=` to name the column, and those that correct how a file is read.

    Returns
    -------
    A row for each text, with `compound`, `neg`, `neu` and `pos`. It has the index of a Series or a DataFrame.

    Examples
    --------
    >>> score(["Some rust on the chain.", "Great bike!"])["compound"].tolist()
    [0.0, 0.6588]
    """
    source = texts if isinstance(texts, pd.DataFrame | os.PathLike) else None
    with _request(source=source, **options) as request:
        if isinstance(texts, pd.DataFrame | os.PathLike):
            strings = results.texts_of_table(request)
        else:
            cells = pd.Series([texts] if isinstance(texts, str) else list(texts), dtype=object)
            strings = [str(cell) for cell in cells.where(cells.notna(), "")]
        frame = pd.DataFrame(results.scores(strings), columns=list(results.SCORES), dtype=float)
        if isinstance(texts, pd.Series | pd.DataFrame):
            frame.index = texts.index
        return _with_notes(frame, request)


def compare(table: Table | None = None, **options: Any) -> pd.DataFrame:
    """Fit several models on one split, and score them on its test rows.

    Parameters
    ----------
    table : a DataFrame, or the path of a table or a workspace. Without one, the lecture's five models are compared.
    **options : those of `cycleswap-cli compare`. A table needs `target=`, and `text=` and `others=` name the
        columns that the models read.

    Returns
    -------
    A row for each model, the baseline first, with `name`, `leaks`, the scores, `columns` and `verdict`. Its `attrs`
    have `headline`, `warnings`, `doubts`, `best`, `rows`, `task` and `classes`. Trust the headline only if `doubts`
    is empty.

    Examples
    --------
    >>> models = compare(generate(), target="price", text="description", others=["book_value", "shop"])
    >>> models["name"].tolist()
    ['Baseline', '+ Sentiment', '+ Keywords', 'Bag of words', 'TF-IDF']
    >>> models.attrs["doubts"]
    []
    """
    with _request(source=table, **options) as request:
        result = results.comparison(sources.workspace_of(request), request)
        models = pd.DataFrame(result.pop("models"))
        return _with_notes(models, request, **result)


def find_leaks(table: Table | None = None, **options: Any) -> pd.DataFrame:
    """Look for leaks in every column of a table.

    Parameters
    ----------
    table : a DataFrame, or the path of a table or a workspace. Without one, it is the lecture's data.
    **options : those of `cycleswap-cli leaks`. A table needs `target=`.

    Returns
    -------
    A row for each finding, the most costly first, with `kind`, `verdict`, `column`, `evidence` and `message`.
    `with` and `without` are the affected model's score as it is, and once the finding is taken out.

    Examples
    --------
    >>> found = find_leaks(generate(), target="price", text="archived_text", others=["book_value", "shop"])
    >>> found.loc[0, ["verdict", "column"]].tolist()
    ['leak', 'archived_text']
    """
    with _request(source=table, **options) as request:
        found = pd.DataFrame(results.findings(sources.workspace_of(request)), columns=list(_FINDING_KEYS))
        return _with_notes(found.astype({"with": float, "without": float}), request)


def predict(table: Table | None = None, new: Table | None = None, **options: Any) -> pd.DataFrame:
    """Learn from one table, and predict the target of new rows.

    Parameters
    ----------
    table : the rows to learn from: a DataFrame, or the path of a table or a workspace.
    new : the rows to predict. Without them, the rows of `table` whose target is missing are predicted.
    **options : those of `cycleswap-cli predict`. `model=` names another model than the best with no leak.

    Returns
    -------
    The predicted rows, and then `prediction`, the 90% range `low` and `high`, and `warning`. For classes it has
    `probability` in place of the range.

    Examples
    --------
    >>> listings = generate()
    >>> predicted = predict(listings[:500], listings[500:], target="price", text="description", others="book_value")
    >>> predicted.columns[-4:].tolist()
    ['prediction', 'low', 'high', 'warning']
    >>> bool(predicted["price"].between(predicted["low"], predicted["high"]).mean() > 0.8)
    True
    """
    with _request(source=table, new=new, **options) as request:
        predicted = results.predictions(request)
        given = table if new is None else new
        if isinstance(given, pd.DataFrame):
            return _with_notes(_beside_given_rows(predicted, given), request)
        return _with_notes(predicted.reset_index(drop=True).infer_objects(), request)


def _beside_given_rows(predicted: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """Return the predicted rows of the `given` DataFrame with their own index and types, and the predictions after them.

    `predicted` has the given columns as text, and then the new ones. Its index counts the given rows from 1.
    """
    rows = given.take(predicted.index - 1)
    # A column keeps its own label, such as the number 0, unless it had to be renamed.
    labels = [
        own if str(own) == name else name for own, name in zip(given.columns, predicted.columns, strict=False)
    ]
    rows = rows.set_axis(labels, axis="columns")
    for name in predicted.columns[len(labels) :]:
        rows[name] = predicted[name].to_numpy()
    return rows
