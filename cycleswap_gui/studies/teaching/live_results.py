"""Calculates the live results that a lesson can quote, such as {score Baseline}."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.engine.explaining.effects import effects
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Evidence, Figure, Grid, Panel, wording
from cycleswap_gui.panel.labels import Name, find
from cycleswap_gui.panel.wording import Cell
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, one_text, tables
from cycleswap_gui.studies.by_id import finished
from cycleswap_gui.workspace import Generated, Recipe, Workspace

SHORTLIST = 0.2
"""The share of the rows, those with the highest predictions, that {shortlisted} counts as selected."""
LISTED_ROWS = 12
"""The editor offers this many coefficients of a model, and the cells of this many rows of a table."""


class Offer(NamedTuple):
    """A live result in the lesson editor's lists."""

    written: str
    """As a lesson writes it, such as "{score Baseline}"."""
    label: str
    """Its description, with its present value."""
    is_number: bool


def _count(count: int) -> Bar:
    """Return a count as a live result."""
    return Bar("", count, wording.whole(count))


def _id_or_words(label: str) -> str:
    """Return how a lesson should name a label: by its id if it has one, since the words may change."""
    return label.id if isinstance(label, Name) else label


class LiveResults:
    """The live results of one workspace and view. Each is calculated only when it is asked for.

    A live result is a `Bar`: its value is for conditions, its text for quoting, and the whole of it for a chart.
    """

    def __init__(self, w: Workspace, view: str, progress: Progress) -> None:
        """Calculate nothing yet. `view` is the id of the step's view, or "" if it has none."""
        self._w = w
        self._view = view
        self._progress = progress
        self.read_the_view = False
        """Some result so far came from the view's figures or its sentence."""

    @cached_property
    def panel(self) -> Panel:
        """The view's own result."""
        self.read_the_view = True
        return finished(self._view, self._w, self._progress) if self._view else Panel("")

    @property
    def figures(self) -> list[Figure]:
        """The view's figures in reading order, the folded ones too."""
        return list(chain(*self.panel.figures))

    def get(self, written: re.Match[str]) -> Bar:
        """Return the live result for a match of `lessons.LIVE_RESULT`, or raise a `UserError` if there is none."""
        found = self._find(written["kind"], lessons.names_in(written))
        if found is None:
            raise UserError(f"The lesson quotes {written[0]}, which is not in this result.")
        return found

    def of(self, written: str) -> Bar:
        """Return the value of a text that is one live result, or one fixed number."""
        live_result = lessons.LIVE_RESULT.fullmatch(written)
        return self.get(live_result) if live_result else Bar("", float(written), written)

    def fill(self, template: str) -> str:
        """Return a text with each of its live results written out."""
        return lessons.LIVE_RESULT.sub(lambda written: self.get(written).text, template).strip()

    def holds(self, rule: bool | str) -> bool:
        """Return whether a condition is true. "otherwise" is not: it depends on the other choices."""
        if isinstance(rule, bool):
            return rule
        if rule == lessons.OTHERWISE:
            return False
        return all(
            lessons.COMPARISONS[comparison](self.of(left).value, self.of(right).value)
            for left, comparison, right in lessons.conditions(rule)
        )

    def _find(self, kind: str, names: list[str]) -> Bar | None:
        """Return the live result of this kind with these names, or None if there is no such thing."""
        match kind:
            case "headline":
                return Bar("", math.nan, self.panel.headline)
            case "rows":
                return _count(len(tables.table_of(self._w, self._progress)))
            case "used":
                return _count(len(tables.problem_of(self._w, self._progress).rows))
            case "rule":
                return self._rule(*names)
            case "vader":
                return self._vader_score(*names)
            case "distinct":
                return self._distinct_scores()
            case "bar":
                return self._bar(*names)
            case "top":
                return next((replace(bar, text=bar.label) for bar in self._bars()), None)
            case "cell":
                return self._cell(*names)
            case _:
                return self._of_model(kind, *names)

    def _rule(self, key: str) -> Bar | None:
        """Return the value of a rule of generated data."""
        source = self._w.source
        value = catalog.rules_of(source).get(key) if isinstance(source, Generated) else None
        return None if value is None else Bar("", value, Cell(f"{value:g}", value))

    def _vader_score(self, typed: str) -> Bar:
        """Return VADER's score of a text, with the user's edits of the lexicon."""
        score = Scoring.of("vader", self._w.lexicon).function()(text.plain(typed))
        return Bar("", score, wording.number(score, 3, signed=True))

    def _distinct_scores(self) -> Bar:
        """Return how many different VADER scores there are among the rows that the models use."""
        w = self._w
        progress = self._progress
        scores = Scoring.of("vader", w.lexicon).column(one_text.corpus(w, progress), progress)
        return _count(len(np.unique(scores[tables.problem_of(w, progress).rows])))

    def _bars(self) -> list[Bar]:
        """Return the bars of all the view's charts."""
        return [bar for figure in self.figures if isinstance(figure, Bars) for bar in figure.bars]

    def _grids(self) -> list[Grid]:
        """Return the view's tables."""
        return [figure for figure in self.figures if isinstance(figure, Grid)]

    def _bar(self, name: str) -> Bar | None:
        """Return the view's first bar with this label or id."""
        bars = self._bars()
        place = find(name, (bar.label for bar in bars))
        return None if place is None else bars[place]

    def _cell(self, row_name: str, header: str) -> Bar | None:
        """Return a cell of the first table that has this header, and a row that starts with `row_name`."""
        for grid in self._grids():
            column = find(header, grid.headers)
            if column is None:
                continue
            row = find(row_name, (cells[0] for cells in grid.rows))
            if row is None:
                continue
            cell = grid.rows[row][column]
            tone = grid.tones[row] if grid.tones else None
            return Bar("", cell.value if isinstance(cell, Cell) else math.nan, cell, tone or "honest")
        return None

    def _of_model(self, kind: str, model_name: str, *names: str) -> Bar | None:
        """Return a live result about a model. It has the model's colour, so that a leak shows in a chart of it."""
        recipe = self._w.recipes[lessons.model_index(self._w, model_name)]
        if kind in ("score", "measure"):
            found = self._test_score(recipe, *names)
        elif kind == "shortlisted":
            found = self._shortlisted(recipe, *names)
        elif kind == "columns":
            found = _count(fits.final(self._w, recipe, self._progress).columns)
        else:
            value = self._coefficients(recipe).get(names[0])
            found = None if value is None else Bar("", value, wording.number(value, signed=True))
        return None if found is None else replace(found, tone=fits.tone(self._w, recipe))

    def _test_score(self, recipe: Recipe, metric_key: str | None = None) -> Bar | None:
        """Return a model's score on the test rows, in the named metric or else in the current one."""
        if metric_key is None:
            metrics = [fits.metric_of(self._w)]
        else:
            metrics = [metric for metric in fits.metrics_of(self._w) if metric.key == metric_key.lower()]
        if not metrics:
            return None
        metric = metrics[0]
        return fits.score_bar(metric, "", fits.tested(self._w, recipe, self._progress).score(metric))

    def _shortlisted(self, recipe: Recipe, column: str, group: str) -> Bar | None:
        """Return the percentage of a group that is among the `SHORTLIST` highest predictions.

        All rows that the model did not learn from count, those with no target too. With two classes, the
        prediction is the probability of the second. With more, there is no order, and so no result.
        """
        problem = tables.problem_of(self._w, self._progress)
        model = fits.fitted(self._w, recipe, self._progress)
        if len(problem.classes) > 2 or column not in problem.inputs:
            return None
        rows = np.setdiff1d(np.arange(len(problem.table)), model.train)
        members = dict(tables.column_groups(problem.table[column], rows)).get(group)
        if members is None:
            return None
        predicted = model.predict(problem.inputs, rows, self._progress).reshape(len(rows), -1)[:, -1]
        shortlist = rows[predicted >= np.quantile(predicted, 1 - SHORTLIST)]
        chosen = np.intersect1d(shortlist, members)
        share = len(chosen) / len(members)
        evidence = Evidence(f"Shortlisted: {group}", chosen)
        return Bar("", 100 * share, wording.percent(share), evidence=evidence)

    def _coefficients(self, recipe: Recipe) -> dict[str, float]:
        """Return a model's coefficients by name; with classes, those of the last class.

        If a column and a word share a name, the one in the earlier block of features counts.
        """
        found: dict[str, float] = {}
        for effect in effects(fits.final(self._w, recipe, self._progress)):
            found = dict(zip(effect.block.names, map(float, effect.values[-1]), strict=True)) | found
        return found

    def listed(self) -> list[Offer]:
        """Return the live results that the editor offers for this screen.

        A result is left out if it cannot be calculated, or if its name has a sign that a lesson would misread.
        """
        offers = {}
        for description, kind, *names in self._candidates():
            inside_braces = f"{kind} {' | '.join(names)}".strip()
            written = f"{{{inside_braces}}}"
            read_back = lessons.LIVE_RESULT.fullmatch(written)
            if read_back is None or lessons.names_in(read_back) != names:
                continue
            try:
                result = self.get(read_back)
            except UserError:
                continue
            offers[written] = Offer(written, f"{description}: {result.text}", math.isfinite(result.value))
        return list(offers.values())

    def _candidates(self) -> Iterator[tuple[str, ...]]:
        """Yield each live result that may exist here, as its description, its kind and then its names."""
        yield "The view's sentence", "headline"
        yield from self._score_candidates()
        for bar in self._bars():
            yield f"The bar “{bar.label}”", "bar", _id_or_words(bar.label)
        for recipe in self._w.recipes:
            yield f"Columns of “{recipe.name}”", "columns", recipe.name
        yield from self._coefficient_candidates()
        yield from self._cell_candidates()
        yield "The number of rows", "rows"
        yield "The number of distinct VADER scores", "distinct"

    def _score_candidates(self) -> Iterator[tuple[str, ...]]:
        """Yield each model's score in the current metric, and then in each other metric."""
        current = fits.metric_of(self._w)
        for recipe in self._w.recipes:
            yield f"{current.title} of “{recipe.name}”", "score", recipe.name
        for metric in fits.metrics_of(self._w):
            if metric is not current:
                for recipe in self._w.recipes:
                    yield f"{metric.title} of “{recipe.name}”", "measure", recipe.name, metric.key

    def _coefficient_candidates(self) -> Iterator[tuple[str, ...]]:
        """Yield the largest coefficients of the selected model, if one is selected and has coefficients."""
        if not 0 <= self._w.looking.model < len(self._w.recipes):
            return
        recipe = self._w.recipes[self._w.looking.model]
        try:
            coefficients = self._coefficients(recipe)
        except UserError:
            return
        for name in sorted(coefficients, key=lambda name: -abs(coefficients[name]))[:LISTED_ROWS]:
            yield f"Coefficient of “{name}” in “{recipe.name}”", "coefficient", recipe.name, name

    def _cell_candidates(self) -> Iterator[tuple[str, ...]]:
        """Yield the numbers in the first rows of each table. A table that the user can sort has no first rows."""
        for grid in self._grids():
            if grid.sort_keys:
                continue
            for row in grid.rows[:LISTED_ROWS]:
                for column in sorted(grid.numeric - {0}):
                    header = grid.headers[column]
                    yield f"“{header}” of “{row[0]}”", "cell", _id_or_words(row[0]), _id_or_words(header)
