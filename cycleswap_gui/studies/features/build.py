"""Build: the model that the user is building (the draft), judged on training rows alone."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui import screen_hints
from cycleswap_gui.engine.features.block import Block
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.linear import dense
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.models.judgement import judge
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Bars, Claim, Evidence, Figure, Grid, Panel, tr, wording
from cycleswap_gui.panel.labels import Name
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import cautions, fits, leak_labels, tables
from cycleswap_gui.studies.prediction import similar_texts
from cycleswap_gui.workspace import Recipe, Workspace, replace_at

PREVIEW_ROWS = 6
PREVIEW_WORDS = 30
PREVIEW_UNNAMED = 3
"""Columns with no names, such as Meaning's, all look alike, so only this many are shown."""
CHOICES = 3
"""Alpha was chosen on these same folds, so the interval is widened as for a pick among a few."""


class Rival(NamedTuple):
    """A model that the draft can be compared with: the id of its bar, and its name in a sentence."""

    bar: str
    name: str


RIVALS = {
    "baseline": Rival("", "the baseline"),
    "no text": Rival("same_learner_no_text", "the same model with no text"),
    "without": Rival("without_the_flags", "the same model without the flags"),
    "shuffled": Rival("texts_shuffled", "the same model with shuffled texts"),
}
VERDICTS = {
    "better": "That is better than {rival} ({score}).",
    "worse": "That is worse than {rival} ({score}).",
    "unclear": "That is not clearly different from {rival} ({score}).",
}


def validation_note(w: Workspace) -> str:
    """Say where this tab's scores come from."""
    return f"The scores come from cross-validation on the training rows. {fits.choice_note(w)}"


def validated_bars(w: Workspace, progress: Progress, without: Recipe | None = None) -> tuple[Claim, Bars]:
    """Return the headline and the chart of the draft's cross-validated score.

    The draft is compared with the first model that has no leak, with itself with no text, and with `without`, which
    is the draft without the part in question. `judge` picks the comparison that decides.
    """
    metric = fits.metric_of(w)
    leak_labels.candidates(w, progress)
    baseline = next(
        (recipe for recipe in w.recipes if not leak_labels.leaks(w, recipe, progress)), Recipe("Baseline")
    )
    rivals = {"without": without, "baseline": baseline, "no text": fits.twin_of(w, w.draft)}
    references = {name: fits.validated(w, recipe, progress) for name, recipe in rivals.items() if recipe}
    draft = fits.validated(w, w.draft, progress)
    leaks = leak_labels.leaks(w, w.draft, progress)
    judgement = judge(draft, references, metric, CHOICES, progress)
    rival = RIVALS[judgement.against]

    title = f"{metric.title}, cross-validated on training rows"
    if metric.key in cautions.withheld(draft):
        no_bars = Bars(title, fits.axis(w, metric), (), id="scores")
        return Claim(f"A class has too few training rows for {metric.title}.", False), no_bars

    baseline_score = references["baseline"].score(metric)
    bars = [fits.score_bar(metric, fits.label(w, baseline), baseline_score, fits.tone(w, baseline))]
    if judgement.against != "baseline":
        bars.append(fits.score_bar(metric, tr(rival.bar), judgement.reference, "baseline"))
    label = fits.label(w, replace_at(w.draft, "name", "This model"))
    if leaks:
        bars.append(fits.score_bar(metric, Name("this_recipe_leaks", label), draft.score(metric), "leak"))
    else:
        bars.append(fits.score_bar(metric, Name("this_recipe", label), draft.score(metric), "honest"))

    rival_score, score = fits.score_pair(w, metric, judgement.reference, draft.score(metric))
    measure = fits.score_name(metric)
    if not w.draft.has_text:
        headline = Claim(f"With no text feature, {measure} is {score}. {screen_hints.ADD_A_FEATURE}", False)
    elif leaks:
        headline = Claim(
            f"With these features, {measure} is {score}. This model has a leak, which makes the score look too good.",
            False,
        )
    else:
        verdict = VERDICTS[judgement.verdict].format(rival=rival.name, score=rival_score)
        headline = Claim(
            f"With these features, {measure} is {score}. {verdict}", judgement.verdict == "better"
        )
    return headline, Bars(title, fits.axis(w, metric), tuple(bars), id="scores")


def study(w: Workspace, progress: Progress) -> Panel:
    """Show the draft's cross-validated score, and the first rows of the columns that its learner gets."""
    headline, scores = validated_bars(w, progress)
    alpha = fits.alpha_text(w.draft, fits.validated(w, w.draft, progress))
    model = fits.fitted(w, w.draft, progress)
    note = validation_note(w)
    if w.draft.method_note:
        note = f"{w.draft.method_note} {note}"
    if alpha:
        note = f"{note} This model has {alpha}."
    examples: tuple[Figure, ...] = (_preview(w, model, progress), *similar_texts.example(w, model, progress))
    return Panel(headline, ((scores,), examples), note, (2, 3))


def _preview(w: Workspace, model: Model, progress: Progress) -> Grid:
    """Return the first training rows as the learner gets them, before scaling. The text's columns come first."""
    texts = tables.problem_of(w, progress).texts(w.draft)
    rows = np.sort(model.train)[:PREVIEW_ROWS]
    headers = [" | ".join(column.title for column in texts) if w.roles.more_texts else "text"]
    columns = [[" | ".join(corpus_of(column, progress).at(row) for column in texts) for row in rows]]
    for block in sorted(model.blocks, key=lambda block: not block.of_text):
        values = dense(block.values(block.column, rows, progress))
        for index in _columns_to_show(block, values):
            headers.append(block.header(block.names[index]))
            columns.append(
                [wording.number(value, 0 if value % 1 == 0 else None) for value in values[:, index]]
            )

    title = f"The model gets {wording.counted(model.columns, 'column')}"
    shown_count = len(headers) - 1
    if shown_count < model.columns:
        title = f"{title} ({shown_count} shown)"
    return Grid(
        title,
        tuple(headers),
        list(zip(*columns, strict=True)),
        frozenset(range(1, len(headers))),
        wide=0,
        wrap=True,
        evidence=[Evidence("This row", np.array([row])) for row in rows],
        id="matrix",
    )


def _columns_to_show(block: Block, values: Floats) -> Indices:
    """Return which of a block's columns to show. Of many words, those of the first row come first, and so on."""
    every_column = np.arange(len(block.names))
    if not block.explained:
        return every_column[:PREVIEW_UNNAMED]
    if len(every_column) <= PREVIEW_WORDS:
        return every_column
    is_used = values != 0
    first_row_used = np.where(is_used.any(axis=0), is_used.argmax(axis=0), len(values))
    return np.argsort(first_row_used, kind="stable")[:PREVIEW_WORDS]
