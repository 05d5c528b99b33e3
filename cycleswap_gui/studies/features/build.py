"""The Features tab: the recipe being built, judged on training rows alone."""

import numpy as np

from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.linear import dense
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.models.judgement import judge
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import Bars, Claim, Evidence, Grid, Panel, tr, wording
from cycleswap_gui.panel.labels import Name
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import cautions, fits, leak_labels, tables
from cycleswap_gui.studies.prediction import similar_texts
from cycleswap_gui.workspace import Recipe, Workspace, replace_at

PREVIEW_ROWS = 6
PREVIEW_WORDS = 30
CHOICES = 3
"""Alpha was chosen on these same folds, so the interval is widened as for a pick among a few."""
RIVALS = {
    "baseline": ("", "the baseline"),
    "no text": ("same_learner_no_text", "the same model with no text"),
    "without": ("without_the_flags", "the same model without the flags"),
    "shuffled": ("texts_shuffled", "the same model with shuffled texts"),
}
"""For each reference: the id of its bar, and its name in the sentence."""
VERDICTS = {
    "better": "That is better than {rival} ({score}).",
    "worse": "That is worse than {rival} ({score}).",
    "unclear": "That is not clearly different from {rival} ({score}).",
}


def validation_note(w: Workspace) -> str:
    return f"The scores come from cross-validation on the training rows. {fits.choice_note(w)}"


def validated_bars(w: Workspace, progress: Progress, without: Recipe | None = None) -> tuple[Claim, Bars]:
    """The draft against the first honest model, and against itself with no text or `without` the part in question."""
    metric, what = fits.metric_of(w), fits.score_name(fits.metric_of(w))
    leak_labels.candidates(w, progress)
    first = next((recipe for recipe in w.recipes if not fits.leaks(w, recipe, progress)), Recipe("Baseline"))
    rivals = {"without": without, "baseline": first, "no text": fits.twin_of(w, w.draft)}
    references = {name: fits.validated(w, recipe, progress) for name, recipe in rivals.items() if recipe}
    mine, leaks = fits.validated(w, w.draft, progress), fits.leaks(w, w.draft, progress)
    found = judge(mine, references, metric, CHOICES, progress)
    bars = [
        fits.score_bar(
            metric, fits.label(w, first), references["baseline"].score(metric), fits.tone(w, first)
        )
    ]
    if found.against != "baseline":
        bars.append(fits.score_bar(metric, tr(RIVALS[found.against][0]), found.reference, "baseline"))
    label = Name("this_recipe" + "_leaks" * leaks, fits.label(w, replace_at(w.draft, "name", "This model")))
    bars.append(fits.score_bar(metric, label, score := mine.score(metric), "leak" if leaks else "honest"))
    before, after = fits.score_pair(w, metric, found.reference, score)
    if metric.key in cautions.withheld(mine):
        said, bars = f"A class has too few training rows for {metric.title}.", []
    elif not w.draft.has_text:
        said = f"With no text feature, {what} is {after}. Choose a text feature to add."
    elif leaks:
        said = f"With these features, {what} is {after}. This model has a leak, which makes the score look too good."
    else:
        verdict = VERDICTS[found.verdict].format(rival=RIVALS[found.against][1], score=before)
        said = f"With these features, {what} is {after}. {verdict}"
    chart = Bars(
        f"{metric.title}, cross-validated on training rows", fits.axis(w, metric), tuple(bars), id="scores"
    )
    return Claim(said, bars and w.draft.has_text and not leaks and found.verdict == "better"), chart


def study(w: Workspace, progress: Progress) -> Panel:
    said, bars = validated_bars(w, progress)
    alpha = fits.alpha_text(w.draft, fits.validated(w, w.draft, progress))
    model = fits.fitted(w, w.draft, progress)
    note = validation_note(w)
    if w.draft.method_note:
        note = f"{w.draft.method_note} {note}"
    if alpha:
        note += f" This model has {alpha}."
    return Panel(
        said,
        ((bars,), (_preview(w, model, progress), *similar_texts.example(w, model, progress))),
        note,
        (2, 3),
    )


def _preview(w: Workspace, model: Model, progress: Progress) -> Grid:
    """The first training rows as the learner gets them, before scaling. Of many words, those in these rows."""
    problem = tables.problem_of(w, progress)
    texts, rows = problem.texts(w.draft), np.sort(model.train)[:PREVIEW_ROWS]
    headers = [" | ".join(each.title for each in texts) if w.roles.more_texts else "text"]
    columns = [[" | ".join(corpus_of(each, progress).at(row) for each in texts) for row in rows]]
    for block in sorted(model.blocks, key=lambda block: not block.of_text):
        values = dense(block.values(block.column, rows, progress))
        shown: Indices = np.arange(len(block.names))
        if not block.explained:  # columns with no names all look alike
            shown = shown[:3]
        elif len(shown) > PREVIEW_WORDS:
            used = values != 0
            shown = np.lexsort((used.argmax(axis=0), ~used.any(axis=0)))[:PREVIEW_WORDS]
        for n in shown:
            headers.append(block.header(block.names[n]))
            columns.append([wording.number(v, 0 if v % 1 == 0 else None) for v in values[:, n]])
    more = f" ({len(headers) - 1} shown)" if len(headers) - 1 < model.columns else ""
    return Grid(
        f"The model gets {wording.counted(model.columns, 'column')}{more}",
        tuple(headers),
        list(zip(*columns, strict=True)),
        frozenset(range(1, len(headers))),
        wide=0,
        wrap=True,
        evidence=[Evidence("This row", np.array([row])) for row in rows],
        id="matrix",
    )
