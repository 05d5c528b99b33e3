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
"""At most this many columns are each added or removed in turn."""
MOST_TESTED = 3
"""The headline tests only this many of them: those that move the coefficient most."""
CLAIMS = 2
"""The headline can claim two things, a coefficient and a change in it. They share the 5% chance of luck."""
MOST_STEPS = 4
"""The chart shows the coefficient before and after each of this many controls, the last ones that were added."""
MOST_POINTS = 500
REWRITES = {
    "length": "Please get in touch if you would need more details.",
    "sentiment": "Amazing, you will love it!",
    "meaning": "Everything is like new.",
}
"""For each feature, the words that “Rewriting” adds to every text. A flag adds its own keyword."""
NOTES = {
    "meaning": "The meaning score is Meaning as one number. "
    "An average text has 0, and 1 is one standard deviation above that. "
    "It is learned on half of the training rows, and this view uses the other half."
}
"""The view's note for each feature that is not simply measured on all the training rows."""


def study(w: Workspace, progress: Progress) -> Panel:
    """Show the feature's coefficient in least squares on training rows, with each other column added or removed."""
    proxy = Proxy(w, progress)
    if not np.ptp(proxy.values()):
        sentence = (
            f"{wording.capital(proxy.name)} is the same in every training row, so it has no coefficient."
        )
        return Panel(Claim(sentence, False))
    fit = proxy.fit(proxy.controls)
    if w.looking.rewrite and catalog.is_generated(w.source):
        return _rewrite(proxy, fit)

    toggled = {name: proxy.fit(proxy.toggled(name)) for name in list(proxy.columns)[:MOST_CANDIDATES]}
    ranked = sorted(toggled, key=lambda name: -abs(toggled[name].slope - fit.slope))
    addable = [name for name in ranked if name not in proxy.controls]
    is_clear = proxy.is_clear(proxy.controls, CLAIMS)
    to_add = _column_to_add(proxy, addable, is_clear)
    headline = _headline(proxy, is_clear, to_add, can_add=bool(addable))
    chart = _coefficient_bars(proxy, is_clear, to_add)
    rows_note = NOTES.get(proxy.key, "The training rows are used.")
    if not ranked:
        return Panel(
            headline,
            ((chart, _scatter(proxy, None)),),
            rows_note,
            offer=catalog.LECTURE,
            warning="To find a proxy, the table needs another column with numbers or categories.",
        )
    columns = (proxy.columns[name] for name in ranked)
    group = next((column for column in columns if tables.has_few_values(column, len(TONES))), None)
    return Panel(
        headline,
        ((chart, _scatter(proxy, group)), (_column_table(proxy, {name: toggled[name] for name in ranked}),)),
        f"{rows_note} If a column clearly changes the coefficient, the feature may be a proxy for that column.",
        heights=(2, 1),
        widths=((4, 5), (1,)),
    )


def _column_to_add(proxy: Proxy, addable: list[str], is_clear: bool) -> str:
    """Return the first of these columns that moves the coefficient by more than luck, or "" if none does.

    The coefficient must also be more than luck, either now or with that column held constant.
    """
    picked_from = CLAIMS * len(addable)
    for name in addable[:MOST_TESTED]:
        if not proxy.moves(proxy.controls, name, picked_from):
            continue
        if is_clear or proxy.is_clear((*proxy.controls, name), picked_from):
            return name
    return ""


def _last_control_matters(proxy: Proxy, is_clear: bool) -> bool:
    """Return whether the column that the user added last moved the coefficient, by the rule of `_column_to_add`."""
    if not proxy.controls:
        return False
    earlier = proxy.controls[:-1]
    last = proxy.controls[-1]
    return proxy.moves(earlier, last, CLAIMS) and (is_clear or proxy.is_clear(earlier, CLAIMS))


def _headline(proxy: Proxy, is_clear: bool, to_add: str, can_add: bool) -> Claim:
    """Give the coefficient, and what it would be with one column more or, failing that, with one fewer."""
    controls = proxy.controls
    classes = proxy.problem.classes
    coefficient = f"{wording.capital(proxy.held(controls))}, the coefficient of {proxy.name} is {proxy.amount(controls)}"
    sentences = [f"{coefficient} for {wording.quoted(classes[-1])}." if classes else f"{coefficient}."]
    if not is_clear:
        sentences.append("That could be luck.")

    has_effect = True
    if to_add and controls:
        sentences.append(
            f"With {proxy.quoted(to_add)} also held constant, it is {proxy.amount((*controls, to_add))}."
        )
    elif to_add:
        sentences.append(f"With {proxy.quoted(to_add)} held constant, it is {proxy.amount((to_add,))}.")
    elif _last_control_matters(proxy, is_clear):
        sentences.append(f"Without {proxy.quoted(controls[-1])}, it is {proxy.amount(controls[:-1])}.")
    else:
        has_effect = is_clear
        if can_add:
            sentences.append("No other column clearly changes it.")
    return Claim(" ".join(sentences), has_effect)


def _coefficient_bars(proxy: Proxy, is_clear: bool, to_add: str) -> Bars:
    """Return the coefficient as the user's controls are added one by one, and then with the column `to_add`."""

    def bar(label: str, controls: tuple[str, ...], tone: Tone) -> Bar:
        fit = proxy.fit(controls)
        return Bar(label, fit.slope, fit.text, tone)

    controls = proxy.controls
    bars = []
    for count in range(max(0, len(controls) - MOST_STEPS), len(controls) + 1):
        label = f"+ {proxy.columns[controls[count - 1]].title}" if count else tr("alone")
        is_current = count == len(controls)
        bars.append(bar(label, controls[:count], "honest" if is_clear and is_current else "baseline"))
    if to_add:
        bars.append(bar(f"if + {proxy.columns[to_add].title}", (*controls, to_add), "sky"))
    per_unit = {"length": proxy.per, "sentiment": "per 1 of sentiment", "meaning": "per 1 of the score"}
    axis = f"{proxy.axis} {per_unit.get(proxy.key, 'with the flag')}"
    return Bars(f"Coefficient of {proxy.name}", axis, tuple(bars), id="coefficient")


def _column_table(proxy: Proxy, toggled: dict[str, Fit]) -> Grid:
    """Return a row for each column, with a link that adds or removes it. `toggled` has the fit after that change."""
    current = proxy.fit(proxy.controls)
    rows = []
    for name, changed in toggled.items():
        column = proxy.columns[name]
        is_held = name in proxy.controls
        fit_with_column = current if is_held else changed
        own = fit_with_column.coefficient_of(column)
        rows.append(
            (
                column.title,
                "" if own is None else wording.number(own, signed=True),
                wording.span(current.text, changed.text, " → "),
                "Remove it" if is_held else "Add it",
            )
        )
    return Grid(
        "The coefficient with each column added or removed",
        (tr("column"), tr("its_own_coefficient"), f"Coefficient of {proxy.name}", tr("hold_constant")),
        rows,
        frozenset({1, 2, 3}),
        actions=[proxy.toggled(name) for name in toggled],
        id="columns",
    )


def _scatter(proxy: Proxy, group: Column | None) -> Plot:
    """Plot the target against the feature, with a fitted line for each group and one for all rows.

    What the controls explain is first taken out of the target, except for the part of the group itself.
    """
    held = tuple(name for name in proxy.controls if group is None or name != group.name)
    fit = proxy.fit(held)
    train = proxy.train
    explained = design(fit.blocks[1:], proxy.problem.inputs, train, proxy.progress) @ fit.line.weights[1:]
    x, y = np.zeros((2, len(proxy.y)))  # indexed by the table's rows
    x[train] = proxy.values()
    y[train] = proxy.y[train] - (explained - explained.mean())

    def line(name: str, rows: Indices, tone: Tone, style: Literal["line", "dashed"]) -> list[Series]:
        if not np.ptp(x[rows]):
            return []
        ends = np.array([x[rows].min(), x[rows].max()])
        return [Series(name, ends, np.polyval(np.polyfit(x[rows], y[rows], 1), ends), tone, style)]

    groups = tables.column_groups(group, train) if group else [("", train)]
    drawn = sampled(train, MOST_POINTS)
    series = []
    for (name, rows), tone in zip(groups, TONES, strict=False):
        points = np.intersect1d(rows, drawn)
        series.append(Series(name, x[points], y[points], tone, rows=points))
        series += line("", rows, tone, "line")
    if group:
        series += line("all rows", train, "baseline", "dashed")
    title = f"One line for each value of {wording.quoted(group.title)}" if group else "Training rows"
    axis = f"{proxy.axis}, adjusted" if held else proxy.axis
    return Plot(title, proxy.name, axis, tuple(series), id="scatter", faint=True)


def _added_words(proxy: Proxy) -> str:
    """Return the sentence that raises the feature. For a flag, it is the first match of its words in the texts."""
    if proxy.key in REWRITES:
        return REWRITES[proxy.key]
    matcher = Matcher(proxy.recipe.flags[0])
    texts = corpus_of(proxy.feature.column, proxy.progress).texts
    return next(f"{text[start:end]}." for text in texts for start, end in matcher.spans(text))


def _rewrite(proxy: Proxy, fit: Fit) -> Panel:
    """Show how the average prediction changes if the same words are added to every text.

    Only for generated data is it known that rewriting a text leaves its target as it is.
    """
    train = proxy.train
    written = proxy.feature.column
    corpus = corpus_of(written, proxy.progress)
    added = _added_words(proxy)
    rewritten = replace(written, values=strings([f"{text} {added}" for text in corpus.texts])[corpus.of_row])

    def mean_prediction(texts: Column) -> float:
        inputs = proxy.problem.inputs | {written.name: texts}
        return fit.line.predict(design(fit.blocks, inputs, train, proxy.progress)).mean()

    def bar(id: str, value: float, tone: Tone) -> Bar:
        return Bar(tr(id), float(value), wording.amount(value, proxy.unit), tone)

    before = mean_prediction(written)
    after = mean_prediction(rewritten)
    bars = (
        bar("predicted_as_written", before, "honest"),
        bar("predicted_rewritten", after, "accent"),
        bar("true_either_way", proxy.y[train].mean(), "baseline"),
    )
    chart = Bars(
        f"Average prediction from {proxy.name}, {proxy.held(proxy.controls)}",
        proxy.axis,
        bars,
        id="rewritten",
    )
    examples = []
    for row in train[:3]:
        example = f"{wording.clipped(corpus.at(row), 160)} {added}"
        examples.append(Passage("", example, ((len(example) - len(added), len(example), "accent"),)))
    change = wording.amount(after - before, proxy.unit, signed=True)
    return Panel(
        Claim(
            f"Rewriting only the text changes the prediction by {change}. The true value does not change.",
            False,
        ),
        ((chart,), (Passages("The same words are added to every text", tuple(examples), id="texts"),)),
        "In this generated data, the facts decide the target. The text only describes those facts.",
        heights=(3, 2),
    )
