"""The live results that a lesson can quote, such as {score Baseline}."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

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
LISTED_ROWS = 12


def _count(count: int) -> Bar:
    return Bar("", count, wording.whole(count))


class Facts:
    """A fact is a `Bar`: its value is for conditions, its text for quoting, and the whole of it for a chart."""

    def __init__(self, w: Workspace, view: str, progress: Progress) -> None:
        self._w, self._view, self._progress = w, view, progress

    @cached_property
    def panel(self) -> Panel:
        return finished(self._view, self._w, self._progress) if self._view else Panel("")

    @property
    def read_the_view(self) -> bool:
        return "panel" in vars(self)

    @property
    def figures(self) -> list[Figure]:
        return list(chain(*self.panel.figures))

    def _bars(self) -> list[Bar]:
        return [bar for figure in self.figures if isinstance(figure, Bars) for bar in figure.bars]

    def _grids(self) -> list[Grid]:
        return [figure for figure in self.figures if isinstance(figure, Grid)]

    def _cell(self, name: str, header: str) -> Bar | None:
        for grid in self._grids():
            if (column := find(header, grid.headers)) is not None:
                row = find(name, (cells[0] for cells in grid.rows))
                if row is not None:
                    cell, tone = grid.rows[row][column], grid.tones[row] if grid.tones else None
                    return Bar("", cell.value if isinstance(cell, Cell) else math.nan, cell, tone or "honest")
        return None

    def _shortlisted(self, recipe: Recipe, column: str, group: str) -> Bar | None:
        """Among all rows that the model did not learn from, those with no target too."""
        problem = tables.problem_of(self._w, self._progress)
        model = fits.fitted(self._w, recipe, self._progress)
        if len(problem.classes) > 2 or column not in problem.inputs:
            return None
        rows = np.setdiff1d(np.arange(len(problem.table)), model.train)
        members = dict(tables.column_groups(problem.table[column], rows)).get(group)
        if members is None:
            return None
        predicted = model.predict(problem.inputs, rows, self._progress).reshape(len(rows), -1)[:, -1]
        chosen = np.intersect1d(rows[predicted >= np.quantile(predicted, 1 - SHORTLIST)], members)
        share = len(chosen) / len(members)
        return Bar(
            "", 100 * share, wording.percent(share), evidence=Evidence(f"Shortlisted: {group}", chosen)
        )

    def _of_model(self, kind: str, recipe: Recipe, *names: str) -> Bar | None:
        if kind == "shortlisted":
            return self._shortlisted(recipe, *names)
        if kind in ("score", "measure"):
            metrics = {each.key: each for each in fits.metrics_of(self._w)}
            if not (metric := metrics.get(names[0].lower()) if names else fits.metric_of(self._w)):
                return None
            return fits.score_bar(metric, "", fits.tested(self._w, recipe, self._progress).score(metric))
        if kind == "columns":
            return _count(fits.final(self._w, recipe, self._progress).columns)
        value = self._coefficients(recipe).get(names[0])
        return None if value is None else Bar("", value, wording.number(value, signed=True))

    def _coefficients(self, recipe: Recipe) -> dict[str, float]:
        found: dict[str, float] = {}
        for each in effects(fits.final(self._w, recipe, self._progress)):
            found = dict(zip(each.block.names, map(float, each.values[-1]), strict=True)) | found
        return found

    def get(self, fact: re.Match[str]) -> Bar:
        w, progress, names = self._w, self._progress, lessons.names_in(fact)
        found: Bar | None
        match fact[1]:
            case "headline":
                found = Bar("", math.nan, self.panel.headline)
            case "rows":
                found = _count(len(tables.table_of(w, progress)))
            case "used":
                found = _count(len(tables.problem_of(w, progress).rows))
            case "rule":
                value = catalog.rules_of(w.source).get(names[0]) if isinstance(w.source, Generated) else None
                found = None if value is None else Bar("", value, Cell(f"{value:g}", value))
            case "vader":
                score = Scoring.of("vader", w.lexicon).function()(text.plain(names[0]))
                found = Bar("", score, wording.number(score, 3, signed=True))
            case "distinct":
                scores = Scoring.of("vader", w.lexicon).column(one_text.corpus(w, progress), progress)
                found = _count(len(np.unique(scores[tables.problem_of(w, progress).rows])))
            case "bar":
                place = find(names[0], (bar.label for bar in self._bars()))
                found = None if place is None else self._bars()[place]
            case "top":
                found = next((replace(bar, text=bar.label) for bar in self._bars()), None)
            case "cell":
                found = self._cell(*names)
            case kind:
                recipe = w.recipes[lessons.model_index(w, names[0])]
                found = self._of_model(kind, recipe, *names[1:])
                found = found and replace(found, tone=fits.tone(w, recipe))
        if found is None:
            raise UserError(f"The lesson quotes {fact[0]}, which is not in this result.")
        return found

    def of(self, written: str) -> Bar:
        """A live result, or a number."""
        return (
            self.get(fact) if (fact := lessons.LIVE_RESULT.fullmatch(written)) else Bar("", float(written), written)
        )

    def fill(self, template: str) -> str:
        return lessons.LIVE_RESULT.sub(lambda fact: self.get(fact).text, template).strip()

    def holds(self, rule: bool | str) -> bool:
        if isinstance(rule, bool) or rule == lessons.OTHERWISE:
            return rule is True
        return all(
            lessons.COMPARISONS[how](self.of(a).value, self.of(b).value)
            for a, how, b in lessons.conditions(rule)
        )

    def _candidates(self) -> Iterator[tuple[str, ...]]:
        """The words for each, its kind and its names."""

        def named(label: str) -> str:
            return label.id if isinstance(label, Name) else label

        yield "The view's sentence", "headline"
        for recipe in self._w.recipes:
            yield f"{fits.metric_of(self._w).title} of “{recipe.name}”", "score", recipe.name
        for metric in fits.metrics_of(self._w):
            for recipe in self._w.recipes if metric is not fits.metric_of(self._w) else ():
                yield f"{metric.title} of “{recipe.name}”", "measure", recipe.name, metric.key
        for bar in self._bars():
            yield f"The bar “{bar.label}”", "bar", named(bar.label)
        for recipe in self._w.recipes:
            yield f"Columns of “{recipe.name}”", "columns", recipe.name
        if 0 <= self._w.looking.model < len(self._w.recipes):
            recipe = self._w.recipes[self._w.looking.model]
            with suppress(UserError):
                largest = sorted(self._coefficients(recipe).items(), key=lambda each: -abs(each[1]))
                for name, _ in largest[:LISTED_ROWS]:
                    yield f"Coefficient of “{name}” in “{recipe.name}”", "coefficient", recipe.name, name
        for grid in self._grids():
            for row in () if grid.sort_keys else grid.rows[:LISTED_ROWS]:
                for column in sorted(grid.numeric - {0}):
                    header = grid.headers[column]
                    yield f"“{header}” of “{row[0]}”", "cell", named(row[0]), named(header)
        yield "The number of rows", "rows"
        yield "The number of distinct VADER scores", "distinct"

    def listed(self) -> list[tuple[str, str, bool]]:
        """All that this screen offers: how a lesson writes each, its words with its value, and whether it is a number."""
        found = {}
        for words, kind, *names in self._candidates():
            written = "{" + f"{kind} {' | '.join(names)}".strip() + "}"
            if (fact := lessons.LIVE_RESULT.fullmatch(written)) and lessons.names_in(fact) == names:
                with suppress(UserError):
                    now = self.get(fact)
                    found[written] = (written, f"{words}: {now.text}", math.isfinite(now.value))
        return list(found.values())
