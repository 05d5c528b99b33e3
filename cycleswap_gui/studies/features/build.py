"""The Features tab: the recipe being built, judged on training rows alone."""

import numpy as np

from cycleswap_gui.engine.linear import dense
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import Bar, Bars, Evidence, Grid, Panel, Tone, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, replace_at

PREVIEW_ROWS = 6
PREVIEW_WORDS = 30


def validation_note(w: Workspace) -> str:
    return f"Judged by cross-validation on the training rows. {fits.choice_note(w)}"


def validated_bars(w: Workspace, progress: Progress) -> tuple[str, Bars]:
    """The draft against the first honest model or, if that is clearly better, against its own learner with no text."""
    metric, what = fits.metric_of(w), fits.score_name(fits.metric_of(w))

    def bar(label: str, recipe: Recipe, tone: Tone) -> Bar:
        score = fits.validated(w, recipe, progress).score(metric)
        return Bar(label, score, fits.score_text(metric, score), tone)

    first = next((recipe for recipe in w.recipes if not fits.leaks(w, recipe)), Recipe("Baseline"))
    bars, rival = [bar(fits.label(w, first), first, fits.tone(w, first))], "the baseline's {}"
    if twin := fits.twin_of(w, w.draft):
        alone = bar(tr("same_learner_no_text"), twin, "baseline")
        if fits.gain(metric, bars[0].value, alone.value) > 0.02 * abs(bars[0].value):
            bars, rival = [*bars, alone], "{} with no text"
    leaks = fits.leaks(w, w.draft)
    mine = bar(
        fits.label(w, replace_at(w.draft, "name", "This recipe")), w.draft, "leak" if leaks else "honest"
    )
    before, after = fits.score_pair(w, metric, bars[-1].value, mine.value)
    if not w.draft.has_text:
        said = f"With no text feature, {what} is {after}. Switch one on."
    elif leaks:
        said = f"This recipe leaks, so {what} of {after} is too good to be true."
    else:
        better = fits.gain(metric, bars[-1].value, mine.value) > 0 and before != after
        said = f"With these features {what} is {after}, {'' if better else 'no '}better than {rival.format(before)}."
    return said, Bars(
        f"{metric.title}, cross-validated on training rows", fits.axis(w, metric), (*bars, mine), id="scores"
    )


def study(w: Workspace, progress: Progress) -> Panel:
    said, bars = validated_bars(w, progress)
    return Panel(
        said,
        ((bars,), (_preview(w, fits.fitted(w, w.draft, progress), progress),)),
        validation_note(w),
        (2, 3),
    )


def _preview(w: Workspace, model: Model, progress: Progress) -> Grid:
    """The first training rows as the learner gets them, before scaling. Of many words, those in these rows."""
    problem = tables.problem_of(w, progress)
    corpus, rows = problem.corpus(progress, w.draft.archived), np.sort(model.train)[:PREVIEW_ROWS]
    headers, columns = ["text"], [[corpus.at(row) for row in rows]]
    for block in sorted(model.blocks, key=lambda block: not block.of_text):
        values = dense(block.values(block.column, rows, progress))
        shown: Indices = np.arange(len(block.names))
        if len(shown) > PREVIEW_WORDS:
            used = values != 0
            shown = np.lexsort((used.argmax(axis=0), ~used.any(axis=0)))[:PREVIEW_WORDS]
        for n in shown:
            headers.append(block.header(block.names[n]))
            columns.append([wording.number(v, 0 if v % 1 == 0 else None) for v in values[:, n]])
    more = f" ({len(headers) - 1} shown)" if len(headers) - 1 < model.columns else ""
    return Grid(
        f"The model sees {wording.counted(model.columns, 'column')}{more}",
        tuple(headers),
        list(zip(*columns, strict=True)),
        frozenset(range(1, len(headers))),
        wide=0,
        wrap=True,
        evidence=[Evidence("This row", np.array([row])) for row in rows],
        id="matrix",
    )
