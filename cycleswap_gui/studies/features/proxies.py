"""Proxies: how a text feature's coefficient moves when other columns are held constant."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.content.choices import proxy_controls, proxy_features
from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.features.other_columns import other_blocks
from cycleswap_gui.engine.flags import Matcher
from cycleswap_gui.engine.linear import Line, solve
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, sampled, strings
from cycleswap_gui.panel import (
    Bar,
    Bars,
    Figure,
    Grid,
    Panel,
    Passage,
    Passages,
    Plot,
    Series,
    Tone,
    tr,
    wording,
)
from cycleswap_gui.panel.figures import TONES
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Generated, Recipe, Workspace

MOST_CANDIDATES = 40
REWRITES = {
    "length": "Please get in touch if you would need more details.",
    "sentiment": "Amazing, you will love it!",
}


@dataclass(frozen=True, eq=False)
class _Fit:
    """Least squares of the target on the feature, which comes first, and some other columns."""

    blocks: list[Block]
    line: Line

    @property
    def slope(self) -> float:
        return float(self.line.weights[0] / self.blocks[0].scale)

    def own(self, column: Column) -> float | None:
        """A number column's own coefficient."""
        place = 0
        for block in self.blocks:
            if block.column is column and not block.has_reference:
                return float(self.line.weights[place] / block.scale)
            place += len(block.names)
        return None


@cached
def _fitted(
    problem: Problem, feature: Block, controls: tuple[str, ...], train: Indices, y: Floats, progress: Progress
) -> _Fit:
    blocks = [
        feature,
        *(b for name in controls for b in other_blocks(problem.table[name], False, train, "standardise")),
    ]
    return _Fit(blocks, solve(design(blocks, problem.inputs, train, progress), y[train], 0, progress))


class _Proxy:
    """For classes, the target is the chance of one class, in percentage points."""

    def __init__(self, w: Workspace, progress: Progress) -> None:
        self.w, self.progress = w, progress
        self.problem = problem = tables.problem_of(w, progress)
        self.train = fits.training_rows(w, progress)
        features = proxy_features(w)
        self.key = w.looking.proxy if w.looking.proxy in features else next(iter(features))
        self.recipe: Recipe = features[self.key]
        self.feature = fits.fitted(w, self.recipe, progress).blocks[0]
        self.name = f"the flag {wording.quoted(self.feature.title)}" if self.recipe.flags else self.key
        usable = [
            column
            for column in problem.table.columns
            if column.kind != "text"
            and column.name not in (w.roles.target, w.roles.text)
            and not (column.hidden or column.doubt or column.missing()[self.train].all())
        ]
        self.columns = {
            column.name: column for column in sorted(usable, key=lambda c: c.name not in w.roles.others)
        }
        self.controls = tuple(name for name in proxy_controls(w) if name in self.columns)
        self.y: Floats = 100.0 * (problem.y == len(problem.classes) - 1) if problem.classes else problem.y
        self.target = (
            f"the chance of {wording.quoted(problem.classes[-1])}"
            if problem.classes
            else problem.target.title
        )
        self.unit = "points" if problem.classes else w.roles.unit
        self.step, self.per = {"length": (1, "per word"), "sentiment": (0.1, "per 0.1")}.get(
            self.key, (1, "")
        )

    def fit(self, controls: tuple[str, ...]) -> _Fit:
        return _fitted(self.problem, self.feature, controls, self.train, self.y, self.progress)

    def toggled(self, name: str) -> tuple[str, ...]:
        return (
            tuple(each for each in self.controls if each != name)
            if name in self.controls
            else (*self.controls, name)
        )

    def worth(self, fit: _Fit) -> str:
        return f"{wording.amount(fit.slope * self.step, self.unit, signed=True)} {self.per}".strip()

    def beside(self, controls: tuple[str, ...]) -> str:
        return (
            f"beside {wording.joined([self.columns[name].title for name in controls], 3)}"
            if controls
            else "alone"
        )


def study(w: Workspace, progress: Progress) -> Panel:
    proxy = _Proxy(w, progress)
    values = proxy.feature.values(proxy.feature.column, proxy.train, progress)[:, 0]
    if not np.ptp(values):
        return Panel(
            f"{wording.capital(proxy.name)} is the same in every training row, so it has no coefficient."
        )
    now, controls = proxy.fit(proxy.controls), proxy.controls
    rivals = {name: proxy.fit(proxy.toggled(name)) for name in list(proxy.columns)[:MOST_CANDIDATES]}
    ranked = sorted(rivals, key=lambda name: -abs(rivals[name].slope - now.slope))
    if w.looking.rewrite and isinstance(w.source, Generated) and catalog.card(w.source.dataset).generated:
        return _rewrite(proxy, now)

    sought = f" for {wording.quoted(proxy.problem.classes[-1])}" if proxy.problem.classes else ""
    said = f"{wording.capital(proxy.beside(controls))}, {proxy.name} is worth {proxy.worth(now)}{sought}."
    if added := [name for name in ranked if name not in controls]:
        said += f" Add {proxy.columns[added[0]].title}, and it is {proxy.worth(rivals[added[0]])}."
    elif controls:
        said += (
            f" Without {proxy.columns[controls[-1]].title}, it was {proxy.worth(proxy.fit(controls[:-1]))}."
        )
    bars = []
    for count in range(max(0, len(controls) - 4), len(controls) + 1):
        slope = proxy.fit(controls[:count]).slope
        label = f"+ {proxy.columns[controls[count - 1]].title}" if count else tr("alone")
        bars.append(
            Bar(
                label,
                slope,
                wording.number(slope, signed=True),
                "honest" if count == len(controls) else "baseline",
            )
        )
    if added:
        slope = rivals[added[0]].slope
        bars.append(
            Bar(f"if + {proxy.columns[added[0]].title}", slope, wording.number(slope, signed=True), "sky")
        )
    each = {"length": "per word", "sentiment": "per 1 of sentiment"}.get(proxy.key, "with the flag")
    chart = Bars(
        f"Coefficient of {proxy.name}",
        f"{wording.with_unit(proxy.target, proxy.unit)} {each}",
        tuple(bars),
        id="coefficient",
    )
    if not ranked:
        return Panel(
            said,
            ((chart, _scatter(proxy, None)),),
            "This table has no other column that it could stand in for.",
            offer=catalog.LECTURE,
            warning="Proxies need other columns.",
        )

    def row(name: str) -> tuple[str, ...]:
        own = (now if name in controls else rivals[name]).own(proxy.columns[name])
        own_text = "" if own is None else wording.number(own, signed=True)
        moved = wording.span(
            wording.number(now.slope, signed=True), wording.number(rivals[name].slope, signed=True), " → "
        )
        return proxy.columns[name].title, own_text, moved, "Remove it" if name in controls else "Add it"

    grid = Grid(
        "The columns that change it most",
        (tr("column"), tr("its_own_coefficient"), f"Coefficient of {proxy.name}", tr("hold_constant")),
        [row(name) for name in ranked],
        frozenset({1, 2, 3}),
        actions=[proxy.toggled(name) for name in ranked],
        id="columns",
    )
    group = next(
        (proxy.columns[name] for name in ranked if tables.has_few_values(proxy.columns[name], len(TONES))),
        None,
    )
    note = "On training rows. If a coefficient moves a lot, the feature was standing in for that column."
    return Panel(
        said, ((chart, _scatter(proxy, group)), (grid,)), note, heights=(2, 1), widths=((4, 5), (1,))
    )


def _scatter(proxy: _Proxy, group: Column | None) -> Plot:
    """The target, less what the controls other than the group explain, with a line per group and one for all."""
    held = tuple(name for name in proxy.controls if group is None or name != group.name)
    fit, train = proxy.fit(held), proxy.train
    x, y = np.zeros((2, len(proxy.y)))
    x[train] = proxy.feature.values(proxy.feature.column, train, proxy.progress)[:, 0]
    others = design(fit.blocks[1:], proxy.problem.inputs, train, proxy.progress) @ fit.line.weights[1:]
    y[train] = proxy.y[train] - (others - others.mean())

    def line(name: str, rows: Indices, tone: Tone, style: Literal["line", "dashed"]) -> list[Series]:
        if not np.ptp(x[rows]):
            return []
        ends = np.array([x[rows].min(), x[rows].max()])
        return [Series(name, ends, np.polyval(np.polyfit(x[rows], y[rows], 1), ends), tone, style)]

    shown, series = sampled(train, 1000), []
    for (name, rows), tone in zip(
        tables.column_groups(group, train) if group else [("", train)], TONES, strict=False
    ):
        dots = np.intersect1d(rows, shown)
        series += [Series(name, x[dots], y[dots], tone, rows=dots), *line("", rows, tone, "line")]
    if group:
        series += line("all rows", train, "baseline", "dashed")
    title = f"One line for each {group.title}" if group else "All training rows"
    return Plot(
        title,
        proxy.name,
        wording.with_unit(proxy.target, proxy.unit) + (", adjusted" if held else ""),
        tuple(series),
        id="scatter",
    )


def _rewrite(proxy: _Proxy, fit: _Fit) -> Panel:
    """Only in a generated world is it known that rewriting a text leaves its target alone."""
    corpus, train, progress = proxy.problem.corpus(proxy.progress), proxy.train, proxy.progress
    extra = REWRITES.get(proxy.key)
    if extra is None:
        matcher = Matcher(proxy.recipe.flags[0])
        extra = next(passage[a:b] + "." for passage in corpus.texts for a, b in matcher.spans(passage))
    written = proxy.feature.column
    rewritten = replace(written, values=strings([f"{each} {extra}" for each in corpus.texts])[corpus.of_row])
    before, after = (
        float(
            fit.line.predict(
                design(fit.blocks, proxy.problem.inputs | {texts.name: texts}, train, progress)
            ).mean()
        )
        for texts in (written, rewritten)
    )
    truth = float(proxy.y[train].mean())
    bars = tuple(
        Bar(label, value, wording.amount(value, proxy.unit), tone)  # type: ignore[arg-type]
        for label, value, tone in (
            (tr("predicted_as_written"), before, "honest"),
            (tr("predicted_rewritten"), after, "accent"),
            (tr("true_either_way"), truth, "baseline"),
        )
    )
    examples = [wording.clipped(corpus.at(row), 160) for row in train[:3]]
    passages = tuple(
        Passage("", f"{text} {extra}", ((len(text) + 1, len(text) + 1 + len(extra), "accent"),))
        for text in examples
    )
    figures: tuple[tuple[Figure, ...], ...] = (
        (
            Bars(
                f"Mean over the training rows, with {proxy.name} {proxy.beside(proxy.controls)}",
                wording.with_unit(proxy.target, proxy.unit),
                bars,
                id="rewritten",
            ),
        ),
        (Passages("The same words are added to every text", passages, id="texts"),),
    )
    moved = wording.amount(after - before, proxy.unit, signed=True)
    return Panel(
        f"Rewriting only the text moves the prediction by {moved}. The truth does not move at all.",
        figures,
        "In this generated world the facts decide the target, and the text only reports them.",
        heights=(3, 2),
    )
