"""A closing remark that is worded freely each time, and predicts what the text before it cannot."""

from collections import Counter

import numpy as np
import regex
from scipy import optimize, sparse

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.leakage.context import LeakContext, out_of_fold, reduction, squares, word_weights
from cycleswap_gui.engine.leakage.endings import Endings
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.group import or_split
from cycleswap_gui.engine.leakage.patterns import Cutter, shown
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.engine.text import UNSPACED
from cycleswap_gui.panel.wording import capital, clipped, percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

FEWEST, FEW_LINES = 20, 5
REVIEW, LEAK = 0.15, 0.35
"""Shares of the squared errors, in the rows that have a note."""
LEAST_GAIN = 0.05
"""In those rows, and as a share of the variance that the other columns leave."""
OWN_WORDS = 0.4
"""In a leak, this share of the notes' words is hardly used anywhere else."""
TRIED = 1_000
"""The rows were picked by words that follow the target, from about this many."""
_NEEDLESS_SPACE = regex.compile(rf" (?=[.,:;!?)'’{UNSPACED}，。：])|(?<=[('’{UNSPACED}]) ")


def _gain(
    context: LeakContext, endings: Endings, cuts: Indices, known: Floats, progress: Progress
) -> tuple[float, float]:
    """What the notes add to `known` predictions in their rows: as a share of the squared misses, and per row.

    Both are 0 if it may be luck.
    """
    noted = cuts < endings.ends
    if noted.sum() < FEWEST:
        return 0.0, 0.0
    x = sparse.hstack(
        [word_weights(endings.stream, endings.inside(cuts))[0], noted[:, None] * 1.0], format="csr"
    )
    told = out_of_fold(x, context.y, context.folds, progress)
    y, *both = ((each[noted] - each[noted].mean(axis=0)).ravel() for each in (context.y, known, told))
    left = (y - np.column_stack(both) @ optimize.nnls(np.column_stack(both), y)[0]).reshape(noted.sum(), -1)
    # Ridge predicts too little of a class that it is sure of. A note gets no credit for making that up.
    bolder = (np.clip(scale * known, context.y.min(axis=0), context.y.max(axis=0)) for scale in (1, 1.5, 2))
    before = min((squares(context.y - each) for each in bolder), key=np.sum)[noted]
    gains = before - squares(left)
    margin = claims.margin(gains.std() / np.sqrt(len(gains)), len(gains) - 1, TRIED)
    if claims.verdict(gains.mean(), margin) != "better":
        return 0.0, 0.0
    return float(gains.sum() / before.sum()), float(gains.mean())


def _in_column(context: LeakContext, column: Column, progress: Progress) -> Finding | None:
    endings, misses = Endings(context.stream(column, progress), progress), context.unexplained(progress)
    cuts, labelled = endings.by_vocabulary(misses), np.zeros(len(misses), bool)
    for at in endings.by_label():
        if _gain(context, endings, at, context.y - misses, progress)[0] >= REVIEW / 2:
            cuts, labelled = np.where(at < endings.ends, at, cuts), labelled | (at < endings.ends)
    first = context.originals(column, progress)
    if len(np.unique(first[cuts < endings.ends])) < FEWEST:
        return None
    openings, cuts = endings.openings(endings.trimmed(endings.widened(cuts)))
    noted, inside = np.flatnonzero(cuts < endings.ends), endings.inside(cuts)
    lines = Counter(endings.ids[cuts[row] : endings.ends[row]].tobytes() for row in noted)
    if sum(count for _, count in lines.most_common(FEW_LINES)) >= 0.8 * len(noted):
        return None  # fixed lines are the phrase check's
    if len(np.unique(first[noted])) < len(noted) / 2:
        return None  # and copies are the duplicates check's
    read = context.without(column, inside, progress)[1]
    local, gain = _gain(context, endings, cuts, read, progress)
    own, has_label = endings.stream.own_share(inside), labelled[noted].mean() > 0.8
    if not has_label and own < 0.5 and len(noted) > len(cuts) / 2 and inside.mean() > 0.2:
        return None  # a large part of most texts, in ordinary words, is how these texts are written
    effect = f"it reduces a quick model's error by {percent(reduction(local))}"
    if local < REVIEW * (1 if own >= OWN_WORDS else 1.5) or gain < LEAST_GAIN * squares(misses).mean():
        # Where the rest of the text predicts well, a remark adds little, and a model may still rely on it.
        alone = _gain(context, endings, cuts, context.y - misses, progress)[0] if own >= OWN_WORDS else 0
        if alone < LEAK:
            return None
        local, effect = 0, f"it alone explains {percent(alone)} of the differences in the target"
    # An unlabelled "remark" that is much of the column has words of its own just because it is so large.
    apart = own >= OWN_WORDS / 2 if has_label else own >= OWN_WORDS and inside.mean() < 1 / 3
    phrases = tuple(Phrase(_NEEDLESS_SPACE.sub("", " ".join(opening))) for opening in openings)
    rows, cutter = context.by_target(noted), Cutter(phrases)
    example = next((text[start:] for text in column.values[rows] for start, _ in cutter.spans(text)), "")
    example = clipped(" ".join(example.split()).rstrip("."), 50)
    found = Finding(
        "note",
        "leak" if local >= LEAK and apart else "review",
        tuple(map(shown, phrases[:5])),
        f"{capital(context.count(noted))} texts end with a remark such as “{example}”. In those rows {effect}.",
        f"The remarks vary, and {percent(own)} of their words are rare in the rest of “{column.title}”. "
        "Check when they were written.",
        min(0.95, 0.5 + local),
        column.name,
        rows,
        Fix("cut", column.name, phrases),
    )
    return or_split(context, found, endings.stream, np.flatnonzero(inside), progress)


def check(context: LeakContext, progress: Progress) -> CheckResult:
    found = [each for column in context.texts if (each := _in_column(context.evened, column, progress))]
    return CheckResult(found, "The texts do not end with a separate remark that predicts the target.")
