"""A lesson step's explanation and right answer, worked out from the results on screen."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from cycleswap_gui.content import lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.engine import text
from cycleswap_gui.engine.models.effects import effects
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Grid, Panel, wording
from cycleswap_gui.panel.labels import find
from cycleswap_gui.panel.wording import Cell
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.by_id import finished
from cycleswap_gui.workspace import Workspace


@dataclass(frozen=True)
class StepResult:
    right: tuple[bool, ...]
    feedback: tuple[str, ...]
    explanation: str


class _Facts:
    """Each fact is a value, for conditions, and the words that quote it."""

    def __init__(self, w: Workspace, view: str, progress: Progress) -> None:
        self._w, self._view, self._progress = w, view, progress

    @cached_property
    def _panel(self) -> Panel:
        return finished(self._view, self._w, self._progress)

    def _bars(self) -> list[Bar]:
        return [
            bar for figure in chain(*self._panel.figures) if isinstance(figure, Bars) for bar in figure.bars
        ]

    def _bar(self, label: str) -> tuple[float, str] | None:
        bars = self._bars()
        place = find(label, (bar.label for bar in bars))
        return None if place is None else (bars[place].value, bars[place].text)

    def _cell(self, name: str, header: str) -> tuple[float, str] | None:
        for grid in chain(*self._panel.figures):
            if isinstance(grid, Grid) and (column := find(header, grid.headers)) is not None:
                row = find(name, (cells[0] for cells in grid.rows))
                if row is not None:
                    cell = grid.rows[row][column]
                    return cell.value if isinstance(cell, Cell) else float("nan"), cell
        return None

    def _of_model(self, kind: str, model: str, *name: str) -> tuple[float, str] | None:
        w, metric = self._w, fits.metric_of(self._w)
        recipe = w.recipes[lessons.model_index(w, model)]
        if kind == "score":
            score = fits.tested(w, recipe, self._progress).score(metric)
            return score, fits.score_text(metric, score)
        fitted = fits.final(w, recipe, self._progress)
        if kind == "columns":
            return fitted.columns, wording.whole(fitted.columns)
        values = (
            v
            for each in effects(fitted)
            for n, v in zip(each.block.names, each.values[-1], strict=True)
            if n == name[0]
        )
        return next(((float(value), wording.number(value, signed=True)) for value in values), None)

    def get(self, fact: re.Match[str]) -> tuple[float, str]:
        names, found = lessons.names_in(fact), None
        match fact[1]:
            case "headline":
                found = float("nan"), self._panel.headline
            case "rows":
                count = len(tables.table_of(self._w, self._progress))
                found = count, wording.whole(count)
            case "vader":
                score = Scoring.of("vader", self._w.lexicon).function()(text.plain(names[0]))
                found = score, wording.number(score, 3, signed=True)
            case "bar":
                found = self._bar(names[0])
            case "top":
                found = next(((bar.value, bar.label) for bar in self._bars()), None)
            case "cell":
                found = self._cell(*names)
            case kind:
                found = self._of_model(kind, *names)
        if found is None:
            raise UserError(f"The lesson quotes {fact[0]}, which is not in this result.")
        return found

    def fill(self, template: str) -> str:
        return lessons.FACT.sub(lambda fact: self.get(fact)[1], template)

    def _number(self, side: str) -> float:
        return self.get(fact)[0] if (fact := lessons.FACT.fullmatch(side)) else float(side)

    def holds(self, rule: bool | str) -> bool:
        if isinstance(rule, bool) or rule == lessons.OTHERWISE:
            return rule is True
        return all(
            lessons.COMPARISONS[how](self._number(a), self._number(b))
            for a, how, b in lessons.conditions(rule)
        )


def outcome(step: Step, w: Workspace, progress: Progress) -> StepResult:
    facts = _Facts(w, step.view_id, progress)
    right = [facts.holds(choice.right) for choice in step.choices]
    if not any(right):
        right = [choice.right == lessons.OTHERWISE for choice in step.choices]
    return StepResult(
        tuple(right), tuple(facts.fill(choice.feedback) for choice in step.choices), facts.fill(step.explain)
    )


def checked(lesson: Lesson, progress: Progress) -> Lesson:
    """Roles can be checked only against the data, so that is done here and not as the file is read."""
    for number, step in enumerate(lesson.steps, 1):
        try:
            if "roles" in step.set:
                tables.problem_of(lessons.workspace_for(lesson, step), progress)
        except UserError as error:
            raise UserError(
                f"The lesson has a mistake, in step {number} (“{step.title}”): {error}"
            ) from error
    return lesson
