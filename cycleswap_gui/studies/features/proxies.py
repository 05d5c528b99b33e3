"""Proxies: how a text feature's coefficient moves when other columns are held constant."""

from dataclasses import replace
from typing import Literal

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.language.flags import Matcher
from cycleswap_gui.engine.table import Column, Indices, sampled, strings
from cycleswap_gui.panel import (
    Bar,
    Bars,
    Claim,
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
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.features.proxy_fits import Fit, Proxy
from cycleswap_gui.workspace import Workspace

MOST_CANDIDATES = 40
MOST_TESTED = 3
"""Of the columns that move the coefficient most."""
REWRITES = {
    "length": "Please get in touch if you would need more details.",
    "sentiment": "Amazing, you will love it!",
    "meaning": "Everything is like new.",
}
NOTES = {
    "meaning": "The meaning score is Meaning as one number. "
    "An average text has 0, and 1 is one standard deviation above that. "
    "It is learned on half of the training rows, and this view uses the other half."
}
"""The view's note for each feature that is not simply measured on all the training rows."""


def _headline(proxy: Proxy, addable: list[str]) -> tuple[Claim, bool, str]:
    """Also whether the coefficient is more than luck, and the column that it names as the one to add."""
    controls, picked_from = proxy.controls, 2 * max(len(addable), 1)
    clear, start = proxy.is_clear(controls, 2), wording.capital(proxy.held(controls))
    sought = f" for {wording.quoted(proxy.problem.classes[-1])}" if proxy.problem.classes else ""
    said = f"{start}, the coefficient of {proxy.name} is {proxy.amount(controls)}{sought}."
    said += " That could be luck." * (not clear)
    for name in addable[:MOST_TESTED]:
        added = (*controls, name)
        if proxy.moves(controls, name, picked_from) and (clear or proxy.is_clear(added, picked_from)):
            said += f" With {proxy.quoted(name)} {'also ' * bool(controls)}held constant, it is {proxy.amount(added)}."
            return Claim(said, True), clear, name
    if (
        controls
        and proxy.moves(controls[:-1], controls[-1], 2)
        and (clear or proxy.is_clear(controls[:-1], 2))
    ):
        said += f" Without {proxy.quoted(controls[-1])}, it is {proxy.amount(controls[:-1])}."
        return Claim(said, True), clear, ""
    return Claim(said + " No other column clearly changes it." * bool(addable), clear), clear, ""


def study(w: Workspace, progress: Progress) -> Panel:
    proxy = Proxy(w, progress)
    values = proxy.feature.values(proxy.feature.column, proxy.train, progress)[:, 0]
    if not np.ptp(values):
        same = f"{wording.capital(proxy.name)} is the same in every training row, so it has no coefficient."
        return Panel(Claim(same, False))
    now, controls = proxy.fit(proxy.controls), proxy.controls
    if w.looking.rewrite and catalog.is_generated(w.source):
        return _rewrite(proxy, now)
    rivals = {name: proxy.fit(proxy.toggled(name)) for name in list(proxy.columns)[:MOST_CANDIDATES]}
    ranked = sorted(rivals, key=lambda name: -abs(rivals[name].slope - now.slope))
    said, clear, added = _headline(proxy, [name for name in ranked if name not in controls])

    def bar(label: str, fit: Fit, tone: Tone) -> Bar:
        return Bar(label, fit.slope, fit.text, tone)

    bars = []
    for count in range(max(0, len(controls) - 4), len(controls) + 1):
        label = f"+ {proxy.columns[controls[count - 1]].title}" if count else tr("alone")
        tone: Tone = "honest" if clear and count == len(controls) else "baseline"
        bars.append(bar(label, proxy.fit(controls[:count]), tone))
    if added:
        bars.append(bar(f"if + {proxy.columns[added].title}", rivals[added], "sky"))
    each = {"length": proxy.per, "sentiment": "per 1 of sentiment", "meaning": "per 1 of the score"}.get(
        proxy.key, "with the flag"
    )
    chart = Bars(f"Coefficient of {proxy.name}", f"{proxy.axis} {each}", tuple(bars), id="coefficient")
    rows = NOTES.get(proxy.key, "The training rows are used.")
    if not ranked:
        return Panel(
            said,
            ((chart, _scatter(proxy, None)),),
            rows,
            offer=catalog.LECTURE,
            warning="To find a proxy, the table needs another column with numbers or categories.",
        )

    def row(name: str) -> tuple[str, ...]:
        own = (now if name in controls else rivals[name]).own(proxy.columns[name])
        own_text = "" if own is None else wording.number(own, signed=True)
        moved = wording.span(now.text, rivals[name].text, " → ")
        return proxy.columns[name].title, own_text, moved, "Remove it" if name in controls else "Add it"

    grid = Grid(
        "The coefficient with each column added or removed",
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
    note = f"{rows} If a column clearly changes the coefficient, the feature may be a proxy for that column."
    return Panel(
        said, ((chart, _scatter(proxy, group)), (grid,)), note, heights=(2, 1), widths=((4, 5), (1,))
    )


def _scatter(proxy: Proxy, group: Column | None) -> Plot:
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

    shown, series = sampled(train, 500), []
    for (name, rows), tone in zip(
        tables.column_groups(group, train) if group else [("", train)], TONES, strict=False
    ):
        dots = np.intersect1d(rows, shown)
        series += [Series(name, x[dots], y[dots], tone, rows=dots), *line("", rows, tone, "line")]
    if group:
        series += line("all rows", train, "baseline", "dashed")
    title = f"One line for each value of {wording.quoted(group.title)}" if group else "Training rows"
    axis = proxy.axis + ", adjusted" * bool(held)
    return Plot(title, proxy.name, axis, tuple(series), id="scatter", faint=True)


def _rewrite(proxy: Proxy, fit: Fit) -> Panel:
    """Only in a generated world is it known that rewriting a text leaves its target alone."""
    written, train, progress = proxy.feature.column, proxy.train, proxy.progress
    corpus = corpus_of(written, progress)
    extra = REWRITES.get(proxy.key)
    if extra is None:
        matcher = Matcher(proxy.recipe.flags[0])
        extra = next(passage[a:b] + "." for passage in corpus.texts for a, b in matcher.spans(passage))
    rewritten = replace(written, values=strings([f"{each} {extra}" for each in corpus.texts])[corpus.of_row])
    before, after = (
        fit.line.predict(
            design(fit.blocks, proxy.problem.inputs | {written.name: texts}, train, progress)
        ).mean()
        for texts in (written, rewritten)
    )

    def bar(id: str, value: float, tone: Tone) -> Bar:
        return Bar(tr(id), float(value), wording.amount(value, proxy.unit), tone)

    bars = (
        bar("predicted_as_written", before, "honest"),
        bar("predicted_rewritten", after, "accent"),
        bar("true_either_way", proxy.y[train].mean(), "baseline"),
    )
    examples = [wording.clipped(corpus.at(row), 160) for row in train[:3]]
    passages = tuple(
        Passage("", f"{text} {extra}", ((len(text) + 1, len(text) + 1 + len(extra), "accent"),))
        for text in examples
    )
    title = f"Average prediction from {proxy.name}, {proxy.held(proxy.controls)}"
    chart = Bars(title, proxy.axis, bars, id="rewritten")
    moved = wording.amount(after - before, proxy.unit, signed=True)
    said = f"Rewriting only the text changes the prediction by {moved}. The true value does not change."
    return Panel(
        Claim(said, False),
        ((chart,), (Passages("The same words are added to every text", passages, id="texts"),)),
        "In this generated data, the facts decide the target. The text only describes those facts.",
        heights=(3, 2),
    )
