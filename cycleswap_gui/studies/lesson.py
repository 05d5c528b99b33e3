"""A lesson step's explanation and right answer, worked out from the results on screen."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from cycleswap_gui import lessons
from cycleswap_gui.engine import text
from cycleswap_gui.engine.models.effects import effects
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.errors import UserError
from cycleswap_gui.lessons import Lesson, Step
from cycleswap_gui.studies import fits, tables, wording
from cycleswap_gui.studies.figures import Bar, Bars, Grid, Panel
from cycleswap_gui.workspace import Workspace

Study = Callable[[Workspace, Progress], Panel]


@dataclass(frozen=True)
class Outcome:
    right: tuple[bool, ...]
    feedback: tuple[str, ...]
    explanation: str


class _Facts:
    """Each fact is a value, for conditions, and the words that quote it."""

    def __init__(self, w: Workspace, study: Study, progress: Progress) -> None:
        self._w, self._study, self._progress = w, study, progress

    @cached_property
    def _panel(self) -> Panel:
        while (panel := self._study(self._w, self._progress)).partial:
            self._progress("Working", 0)
        return panel

    def _bars(self) -> list[Bar]:
        return [
            bar for figure in chain(*self._panel.figures) if isinstance(figure, Bars) for bar in figure.bars
        ]

    def _cell(self, row: str, column: str) -> tuple[float, str] | None:
        for grid in chain(*self._panel.figures):
            if isinstance(grid, Grid) and column in grid.headers:
                for cells in (cells for cells in grid.rows if cells[0] == row):
                    shown = cells[grid.headers.index(column)]
                    digits = re.search(r"(−?)\D?([\d,]+\.?\d*)", shown)
                    return float(digits[2].replace(",", "")) * (-1 if digits[1] else 1) if digits else float(
                        "nan"
                    ), shown
        return None

    def _of_model(self, kind: str, model: str, *name: str) -> tuple[float, str] | None:
        w, metric = self._w, fits.metric_of(self._w)
        recipe = w.recipes[lessons.model_index(w, model)]
        if kind == "score":
            score = fits.tested(w, recipe, self._progress).score(metric)
            return score, fits.score_text(metric, score)
        fitted = fits.final(w, recipe, self._progress)
        if kind == "columns":
            return fitted.columns, f"{fitted.columns:,}"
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
                found = count, f"{count:,}"
            case "vader":
                score = Scoring.of("vader", self._w.lexicon).function()(text.plain(names[0]))
                found = score, wording.number(score, 3, signed=True)
            case "bar":
                found = next(((bar.value, bar.text) for bar in self._bars() if bar.label == names[0]), None)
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


def outcome(step: Step, w: Workspace, study: Study, progress: Progress) -> Outcome:
    """`study` is that of the step's view."""
    facts = _Facts(w, study, progress)
    right = [facts.holds(choice.right) for choice in step.choices]
    if not any(right):
        right = [choice.right == lessons.OTHERWISE for choice in step.choices]
    return Outcome(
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
