"""Reads every view's claim on a table whose target is shuffled. A test runs it briefly, and a benchmark at length."""

import numpy as np
from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import views
from cycleswap_gui.content.choices import details_of, measures_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Claim
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Cells, replace_at

DESCRIPTIONS = {
    *("data/table", "data/left_out", "lexicon/try_a_text", "lexicon/predict_from_it", "lexicon/word_list"),
    *("features/words_kept", "features/follow_a_text", "models/tuning", "models/threshold"),
    "report/preview",  # tests/export/test_report.py reads the summary's claim
    *("training_against_test", "predicted_against_actual", "misses_by_size_of_target"),
    *("confusion_matrix", "roc_and_precision_recall", "worst_predictions", "models/predict_new_rows"),
    "lexicon/describe_this_bike",  # it reads no open table
    # These plant a leak or break a rule themselves, which works on any target.
    *("leakage/archived_text", "leakage/break_the_rules", "leakage/hunt_the_leak"),
}
"""Views and details that only report numbers. Every other one, and so any new one, must make a `Claim`."""
MEASURED = ("models/compare", "features/build", "features/keyword_flags", "models/inside_a_model")


def shuffled(w, seed):
    cells = w.source.cells
    columns, target = list(cells.columns), cells.names.index(w.roles.target)
    columns[target] = [columns[target][n] for n in np.random.default_rng(seed).permutation(len(cells.lines))]
    return replace_at(
        replace_at(w, "source.cells", Cells(cells.names, columns, cells.lines)), "split.seed", seed
    )


def questions(w):
    """Each view, detail, measure and scale of the target, as a name, a view and a workspace."""
    settings = {key: replace(w, metric=key) for key in measures_of(w)}
    if w.roles.task == "number":
        settings |= {f"{key}, log": replace(w, metric=key, target_scale="log") for key in ("rmse", "mae")}
    for id in (id for id in views.IDS if id not in DESCRIPTIONS):
        details = [each for each in details_of(w) if each not in DESCRIPTIONS] if id == MEASURED[-1] else [""]
        for detail in details:
            for name, each in settings.items() if id in MEASURED else [("", w)]:
                yield (detail or id, name), id, replace_at(each, "looking.detail", detail)
    picked = next(n for n, recipe in enumerate(w.recipes) if recipe.picked)
    least_squares = replace_at(
        w, "recipes", (w.recipes[0], replace(w.recipes[picked], learner="least squares"))
    )
    yield ("coefficients", "picked keywords"), MEASURED[-1], least_squares
    for detail in ("coefficients", "strongest_words"):
        yield (
            (detail, "TF-IDF"),
            MEASURED[-1],
            replace_at(replace_at(w, "looking.model", len(w.recipes) - 1), "looking.detail", detail),
        )
    yield ("explore/measure", "over time"), "explore/measure", replace_at(w, "looking.explore.page", "time")


def claims_of(w):
    """Whether each headline claims an effect. None where it is no `Claim`, or the view refuses this table."""
    found = {}
    for name, id, each in questions(w):
        try:
            headline = studies.finished(id, each, silent).headline
        except UserError:
            headline = ""
        found[name] = headline.effect if isinstance(headline, Claim) else None
    # Compare's headline can be about skew. The verdict under it is a claim too.
    for (view, setting), _, each in questions(w):
        if view == "models/compare" and found[view, setting] is not None:
            compared = studies.comparison.compare(each, silent)
            verdicts = (
                studies.comparison.judgement(each, compared, m, silent).verdict for m in compared.models[1:]
            )
            found["any model's verdict", setting] = "better" in verdicts
    return found
