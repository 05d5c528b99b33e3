"""What each model predicts for a typed text, whether to trust that, and what each of its words did."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explaining.word_effects import Explanation
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Column, Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel, Tone, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, stages, tables
from cycleswap_gui.studies.comparison import Comparison
from cycleswap_gui.studies.prediction import (
    after_fixes,
    own_words,
    predicting,
    similar_texts,
    word_highlights,
)
from cycleswap_gui.studies.prediction.predicting import Predictions, Predictor
from cycleswap_gui.workspace import Recipe, Workspace
from cycleswap_gui.workspace.data import Kind

MOST_HIGHLIGHTS = 60
SHORTENED_FROM = 10_000
"""An effect of this size is written in thousands, as "+12k", so that it fits above a short word."""
OWN_WORDS = -1
"""The key of the bar of the model that reads any words. It is what `looking.model` holds until a model is chosen."""
TYPED_ROW = 0
"""The inputs have the typed text in their first row, and then each pinned text."""


_Cells = tuple[tuple[str, Kind, str | float], ...]


class Highlight(NamedTuple):
    """A word to colour in the text box."""

    start: int
    end: int
    tone: Tone
    strength: float
    """The size of its effect, as a share of the largest."""
    effect: str


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedPanel(Panel):
    """The predictions, with the highlights for the text box."""

    text: str
    words: tuple[Highlight, ...] | None = None
    """The highlights in `text`. None at an early stage, which has not worked them out."""


@dataclass(frozen=True, eq=False)
class _Model:
    """A model that has a bar."""

    key: int
    name: str
    label: str
    """Its name, with the leak label if it has one."""
    tone: Tone
    predictor: Predictor

    @property
    def leaks(self) -> bool:
        return self.tone == "leak"

    @property
    def is_slow(self) -> bool:
        """Whether it must read each clause again to explain a text, which takes longer than a key press."""
        return self.predictor.model.plan.recipe.is_slow


@dataclass(frozen=True, eq=False)
class _Models:
    """All the models that have a bar, and the part that some of them play."""

    in_order: list[_Model]
    selected: _Model
    """The compared model that the headline and the chart of steps are about."""
    own_words: _Model | None
    """The model that reads any words, if this data has one."""
    highlighted: _Model
    """The model whose word effects colour the text box: the chosen one or, until one is chosen, the headline's."""
    warnings: list[str]


def _models(w: Workspace, compared: Comparison, progress: Progress) -> _Models:
    """Make a predictor of each compared model. On the bicycles, the model that reads any words comes first."""
    models = [
        _Model(
            model.index,
            model.recipe.name,
            model.label,
            fits.tone(w, model.recipe),
            predicting.predictor(w, model.recipe, progress),
        )
        for model in compared.models
    ]
    selected = models[compared.models.index(comparison.selected_in(w, compared))]
    if not own_words.applies(w):
        return _Models(models, selected, None, selected, [])
    try:
        own = _Model(OWN_WORDS, own_words.LABEL, own_words.LABEL, "sky", own_words.predictor(w, progress))
    except UserError as error:
        return _Models(models, selected, None, selected, [str(error)])
    highlighted = selected if w.looking.model == selected.key else own
    return _Models([own, *models], selected, own, highlighted, [])


def _class_shown(problem: Problem, selected: _Model, inputs: Inputs, progress: Progress) -> int:
    """Return the class whose probability is shown: the second of two, or the predicted one of more. 0 for a number."""
    if not problem.classes:
        return 0
    if len(problem.classes) == 2:
        return 1
    model = selected.predictor.model
    return int(model.decide(model.predict(inputs, np.array([TYPED_ROW]), progress)[0]))


def _typed_cells(inputs: Inputs) -> _Cells:
    """Return the typed row as (name, kind, value) for each column. Unlike `inputs`, that can be a key of the cache."""
    return tuple((name, column.kind, column.values[TYPED_ROW]) for name, column in inputs.items())


@cached
def _explained(predictor: Predictor, cells: _Cells, output: int, progress: Progress) -> list[Explanation]:
    """Return each word's effect on the prediction for the row that `_typed_cells` gave."""
    inputs = {
        name: Column(name, kind, np.array([value], float if kind == "number" else object))
        for name, kind, value in cells
    }
    return predictor.explain(inputs, 0, output, progress)


def _effect_text(w: Workspace, effect: float, tone: Tone) -> str:
    """Return what is written above a highlighted word. A word that the model has never seen has no effect."""
    if tone == "unseen":
        return ""
    if abs(effect) >= SHORTENED_FROM:
        return wording.number(effect / 1000, 0, signed=True) + "k"
    return word_highlights.change_text(w, effect)


def _highlights(w: Workspace, explanation: Explanation) -> tuple[Highlight, ...]:
    """Place the explanation's words in the text as it was typed.

    The model reads the text after leak fixes and in its plain form, so its places are not those of the text box.
    Each word is looked for after the one before it.
    """
    typed = text.lower(text.plain_in_place(w.typed.text))
    read = text.lower(explanation.text)
    tones = dict(word_highlights.tones(w, explanation, MOST_HIGHLIGHTS))
    largest = max((abs(word.effect) for word in tones), default=0) or 1
    highlights = []
    end = 0
    for word in explanation.words:
        start = typed.find(read[word.start : word.end], end)
        if start < 0:
            continue
        end = start + word.end - word.start
        if tone := tones.get(word):
            strength = abs(word.effect) / largest
            highlights.append(Highlight(start, end, tone, strength, _effect_text(w, word.effect, tone)))
    return tuple(highlights)


def _prediction_text(w: Workspace, predicted: Floats, output: int) -> wording.Cell:
    """Return one row's prediction as it is shown. `predicted` is a number, or a probability for each class."""
    if predicted.ndim:
        return wording.percent(predicted[output])
    return predicting.amount(w, float(predicted))


def _bar(w: Workspace, model: _Model, predictions: Predictions, output: int) -> Bar:
    """Return a model's bar. A leaking model or an unfamiliar text gets no range, as the test says nothing about those."""
    predicted = predictions.values[TYPED_ROW]
    is_probability = predicted.ndim > 0
    value = float(100 * predicted[output] if is_probability else predicted)
    shown = _prediction_text(w, predicted, output)
    bar = Bar(model.label, value, shown, model.tone, key=model.key)
    if predictions.warnings[TYPED_ROW] or model.leaks:
        return replace(bar, text=shown.followed_by("  (not reliable)"))
    if is_probability:
        return bar
    low = predictions.low[TYPED_ROW]
    high = predictions.high[TYPED_ROW]
    lowest, highest = predicting.ends(w, low, high)
    return replace(
        bar,
        text=shown.followed_by(f"  ({lowest} to {highest})"),
        margin=(high - low) / 2,
        whisker_offset=(high + low) / 2 - value,
    )


def _pinned_grid(
    w: Workspace, problem: Problem, inputs: Inputs, predictions: dict[_Model, Predictions], output: int
) -> Grid:
    """Return the table of each model's prediction for each pinned text. A question mark follows an unreliable one."""
    rows = []
    for row, pinned in enumerate(w.pinned, TYPED_ROW + 1):
        other_values = [
            predicting.value_text(problem.table[name], inputs[name], row) for name in w.roles.others
        ]
        cells = [pinned.text, ", ".join(other_values)]
        for of_model in predictions.values():
            shown = _prediction_text(w, of_model.values[row], output)
            cells.append(f"{shown} ?" if of_model.warnings[row] else shown)
        rows.append(tuple(cells))

    headers = (tr("pinned_text"), tr("with"), *(model.label for model in predictions))
    return Grid(
        "",
        headers,
        rows,
        numeric=frozenset(range(2, len(headers))),
        wide=0,
        keys=[("pin", place) for place in range(len(rows))],
        selected=("pin", w.pinned.index(w.typed) if w.typed in w.pinned else None),
        id="pinned",
    )


def _why_it_differs(recipe: Recipe, predictions: Predictions) -> str:
    """Return why one of the compared models is far from the model that reads any words."""
    if warnings := predictions.warnings[TYPED_ROW]:
        return warnings[0].sentence
    if not recipe.has_text:
        return "It does not read the text."
    simple_features = {"sentiment": "sentiment score", "keywords": "keywords", "length": "length"}
    if set(recipe.features) <= set(simple_features):
        names = [simple_features[feature] for feature in recipe.features]
        return f"It uses only the text's {wording.joined(names)}."
    return "It learned from other descriptions."


def _bicycle_headline(w: Workspace, own: Predictions, compared: _Model, theirs: Predictions) -> str:
    """Return the price from the model that reads any words, then a compared model's, with the reason if it disagrees."""
    price = predicting.amount(w, own.values[TYPED_ROW])
    if warnings := own.warnings[TYPED_ROW]:
        return f"{warnings[0].sentence} Do not trust its price of {price}."

    low = own.low[TYPED_ROW]
    high = own.high[TYPED_ROW]
    lowest, highest = predicting.ends(w, low, high)
    their_price = theirs.values[TYPED_ROW]
    whose = "The lecture's" if w.source == catalog.lecture().source else "The model"
    sentences = [
        f"This bike is worth about {price} ({lowest} to {highest}, 9 times in 10).",
        f"{whose} {wording.quoted(compared.name)} says {predicting.amount(w, their_price)}.",
    ]
    if compared.leaks:
        sentences.append("That model leaks.")
    elif theirs.warnings[TYPED_ROW] or not low <= their_price <= high:
        sentences.append(_why_it_differs(w.recipes[compared.key], theirs))
    return " ".join(sentences)


def _headline(
    w: Workspace, problem: Problem, models: _Models, predictions: dict[_Model, Predictions], output: int
) -> str:
    """Return the sentence about the typed text or, if there is none, a request for one."""
    selected = models.selected
    if not w.typed.text.strip():
        name = wording.quoted(selected.label)
        value = _prediction_text(w, predictions[selected].values[TYPED_ROW], output)
        if problem.classes:
            return f"With no text, {name} predicts {value} for {wording.quoted(problem.classes[output])}."
        return f"With no text, {name} predicts {value}."
    if models.own_words:
        return _bicycle_headline(w, predictions[models.own_words], selected, predictions[selected])
    return predicting.sentence(
        w, problem, predictions[selected], TYPED_ROW, output, selected.name, selected.leaks
    )


def _predictions_panel(
    w: Workspace, problem: Problem, models: _Models, inputs: Inputs, output: int, progress: Progress
) -> TypedPanel:
    """Return the panel without its explanation: the bars, and under them the pinned texts and the nearest texts."""
    rows = np.arange(1 + len(w.pinned))
    predictions = {model: model.predictor.predict(inputs, rows, progress) for model in models.in_order}
    bars = Bars(
        "Each model's prediction" if problem.classes else "Each model's prediction and 90% range",
        word_highlights.axis(w, problem, output),
        tuple(_bar(w, model, predictions[model], output) for model in models.in_order),
        models.highlighted.key,
        id="predictions",
    )

    fitted = models.selected.predictor.model
    second_row: list[Figure] = []
    if w.pinned:
        second_row.append(_pinned_grid(w, problem, inputs, predictions, output))
    if nearest := similar_texts.nearest_passages(w, fitted, inputs[w.roles.text], TYPED_ROW, progress):
        second_row.append(nearest)

    legend = word_highlights.legend(problem, models.highlighted.predictor.model, output)
    return TypedPanel(
        _headline(w, problem, models, predictions, output),
        ((bars,), tuple(second_row)) if second_row else ((bars,),),
        f"{legend} Rewriting a real text may not change the real outcome.",
        heights=(3, 2) if similar_texts.embedding_of(fitted) else (2, 1),
        text=w.typed.text,
    )


def _with_explanation(
    w: Workspace, panel: TypedPanel, models: _Models, inputs: Inputs, output: int, progress: Progress
) -> TypedPanel:
    """Add the chart of how the selected model gets its prediction, and the highlights for the text box."""
    selected = models.selected
    reasons = word_highlights.reasons(selected.predictor, inputs, TYPED_ROW, output, progress, others=False)
    title = f"How {wording.quoted(selected.label)} gets its prediction"
    chart = word_highlights.steps(
        w, selected.predictor, reasons, title, "leak" if selected.leaks else "honest"
    )

    if models.highlighted is selected and not selected.is_slow:
        explanations = reasons.texts
    else:
        explanations = _explained(models.highlighted.predictor, _typed_cells(inputs), output, progress)
    of_main_text = [found for found in explanations if found.column.name not in w.roles.more_texts]
    first_row, *other_rows = panel.figures
    return replace(
        panel,
        figures=((*first_row, chart), *other_rows),
        words=_highlights(w, of_main_text[0]) if of_main_text else (),
    )


def study(w: Workspace, progress: Progress) -> Panel:
    """Predict the typed text with every model, after the fixes for their leaks.

    Each compared model is one step. If the explanation is slow, it is one more step after them.
    """
    steps = stages.stage_of(w).steps
    w, fixes_note = after_fixes.for_predictions(w, progress)
    problem = tables.problem_of(w, progress)
    compared = comparison.compare(w, progress, steps)
    models = _models(w, compared, progress)
    inputs = predicting.typed_inputs(w, [w.typed, *w.pinned], progress)
    output = _class_shown(problem, models.selected, inputs, progress)

    warnings = dict.fromkeys([fixes_note, *compared.failures, *models.warnings])
    panel = _predictions_panel(w, problem, models, inputs, output, progress)
    panel = replace(panel, warning=" ".join(warnings).strip(), partial=steps is not None)
    if panel.partial and models.highlighted.is_slow:
        return panel
    return _with_explanation(w, panel, models, inputs, output, progress)


def steps_to_show(w: Workspace, steps_shown: int, progress: Progress) -> int | None:
    """Show the models as they are fitted, and all the predictions before a slow explanation that is not cached."""
    w = after_fixes.for_predictions(w, progress).w
    if ready := comparison.models_to_show(w, progress):
        return ready
    if steps_shown >= len(w.recipes):
        return None
    models = _models(w, comparison.compare(w, progress), progress)
    if not models.highlighted.is_slow:
        return None
    inputs = predicting.typed_inputs(w, [w.typed], progress)
    output = _class_shown(tables.problem_of(w, progress), models.selected, inputs, progress)
    if cache.holds(_explained, models.highlighted.predictor, _typed_cells(inputs), output):
        return None
    return len(w.recipes)
