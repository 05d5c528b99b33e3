"""What each model predicts for a typed text, whether to trust that, and what each of its words did."""

from dataclasses import dataclass, replace

import numpy as np

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explaining.word_effects import Explanation
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel, Tone, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.prediction import (
    after_fixes,
    own_words,
    predicting,
    similar_texts,
    word_highlights,
)
from cycleswap_gui.studies.prediction.predicting import Predictions, Predictor
from cycleswap_gui.workspace import Recipe, TypedText, Workspace

MOST_MARKS = 60
OWN_WORDS = -1
"""The key of the bar of the model that reads any words. It is what `looking.model` holds until a model is chosen."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedPanel(Panel):
    text: str
    words: tuple[tuple[int, int, Tone, float, str], ...] | None = None
    """Each marked word's place in `text`, its tone and strength, and its effect. None until they are worked out."""


@dataclass(frozen=True, eq=False)
class _Answer:
    """One model's predictions: for the typed text first, and then for each pinned text."""

    key: int
    name: str
    label: str
    """Its name, with a mark if it leaks."""
    tone: Tone
    predictor: Predictor
    found: Predictions

    @property
    def leaks(self) -> bool:
        return self.tone == "leak"


def _words(w: Workspace, explanation: Explanation) -> tuple[tuple[int, int, Tone, float, str], ...]:
    """The model reads the text after leak fixes and in its plain form, so each word is looked up in what was typed."""
    typed, read, at = text.lower(text.plain_in_place(w.typed.text)), text.lower(explanation.text), 0
    tones, found = dict(word_highlights.tones(w, explanation, MOST_MARKS)), []
    largest = max((abs(word.effect) for word in tones), default=0) or 1
    for word in explanation.words:
        if (start := typed.find(read[word.start : word.end], at)) >= 0:
            at = start + word.end - word.start
            if tone := tones.get(word):
                effect = "" if tone == "unseen" else word_highlights.change_text(w, word.effect)
                if abs(word.effect) >= 10_000:  # it must fit above a short word
                    effect = effect and wording.number(word.effect / 1000, 0, signed=True) + "k"
                found.append((start, at, tone, abs(word.effect) / largest, effect))
    return tuple(found)


@cached
def _shown_once(_predictor: Predictor, _typed: TypedText) -> bool:
    return True


def _value(w: Workspace, predicted: Floats, output: int) -> wording.Cell:
    return wording.percent(predicted[output]) if predicted.ndim else predicting.amount(w, float(predicted))


def _bar(w: Workspace, answer: _Answer, output: int) -> Bar:
    """There is no range for a leaking model or an unfamiliar text, since the test says nothing about those."""
    predicted, low, high = answer.found.values[0], answer.found.low[0], answer.found.high[0]
    value = 100 * predicted[output] if predicted.ndim else predicted
    shown = _value(w, predicted, output)
    bar = Bar(answer.label, float(value), shown, answer.tone, key=answer.key)
    if answer.found.warnings[0] or answer.leaks:
        return replace(bar, text=shown.followed_by("  (not reliable)"))
    if predicted.ndim:
        return bar
    ends = "{} to {}".format(*predicting.ends(w, low, high))
    return replace(
        bar, text=shown.followed_by(f"  ({ends})"), margin=(high - low) / 2, lean=(high + low) / 2 - value
    )


def _pinned(w: Workspace, problem: Problem, inputs: Inputs, answers: list[_Answer], output: int) -> Grid:
    def values(row: int) -> str:
        return ", ".join(
            predicting.value_text(problem.table[name], inputs[name], row) for name in w.roles.others
        )

    def prediction(found: Predictions, row: int) -> str:
        shown = _value(w, found.values[row], output)
        return f"{shown} ?" if found.warnings[row] else shown

    cells = [
        (pinned.text, values(row), *(prediction(answer.found, row) for answer in answers))
        for row, pinned in enumerate(w.pinned, 1)
    ]
    headers = (tr("pinned_text"), tr("with"), *(each.label for each in answers))
    return Grid(
        "",
        headers,
        cells,
        frozenset(range(2, len(headers))),
        0,
        keys=[("pin", n) for n in range(len(cells))],
        selected=("pin", w.pinned.index(w.typed) if w.typed in w.pinned else None),
        id="pinned",
    )


def _why_it_differs(recipe: Recipe, found: Predictions) -> str:
    """Why one of the compared models is far from the model that reads any words."""
    if found.warnings[0]:
        return found.warnings[0][0].sentence
    if not recipe.has_text:
        return "It does not read the text."
    if set(recipe.features) <= {"sentiment", "keywords", "length"}:
        names = {"sentiment": "sentiment score", "keywords": "keywords", "length": "length"}
        return f"It uses only the text's {wording.joined([names[each] for each in recipe.features])}."
    return "It learned from other descriptions."


def _bicycle_headline(w: Workspace, own: _Answer, compared: _Answer) -> str:
    """The price first. Then one of the compared models, with the reason if it disagrees."""
    price, low, high = own.found.values[0], own.found.low[0], own.found.high[0]
    if own.found.warnings[0]:
        return f"{own.found.warnings[0][0].sentence} Do not trust its price of {predicting.amount(w, price)}."

    lowest, highest = predicting.ends(w, low, high)
    said = f"This bike is worth about {predicting.amount(w, price)} ({lowest} to {highest}, 9 times in 10)."
    theirs = compared.found.values[0]
    whose = "The lecture's" if w.source == catalog.lecture().source else "The model"
    said += f" {whose} {wording.quoted(compared.name)} says {predicting.amount(w, theirs)}."
    if compared.leaks:
        return f"{said} That model leaks."
    if compared.found.warnings[0] or not low <= theirs <= high:
        return f"{said} {_why_it_differs(w.recipes[compared.key], compared.found)}"
    return said


def _headline(w: Workspace, problem: Problem, selected: _Answer, own: _Answer | None, output: int) -> str:
    if not w.typed.text.strip():
        value = _value(w, selected.found.values[0], output)
        said = f"Type a text. With none, {wording.quoted(selected.label)} predicts {value}"
        return f"{said} for {wording.quoted(problem.classes[output])}." if problem.classes else f"{said}."
    if own:
        return _bicycle_headline(w, own, selected)
    return predicting.sentence(w, problem, selected.found, 0, output, selected.name, selected.leaks)


def study(w: Workspace, progress: Progress) -> Panel:
    w, fixes = after_fixes.for_predictions(w, progress)
    problem, compared = tables.problem_of(w, progress), comparison.compare(w, progress, True)
    typed = [w.typed, *w.pinned]
    inputs, warnings = predicting.typed_inputs(w, typed, progress), [fixes, *compared.failures]

    def answer(key: int, name: str, label: str, tone: Tone, predictor: Predictor) -> _Answer:
        return _Answer(
            key, name, label, tone, predictor, predictor.predict(inputs, np.arange(len(typed)), progress)
        )

    answers = []
    for model in compared.models:
        predictor = predicting.predictor(w, model.recipe, progress)
        answers.append(
            answer(model.index, model.recipe.name, model.label, fits.tone(w, model.recipe), predictor)
        )
    selected = answers[compared.models.index(comparison.selected_in(w, compared))]
    own = None
    if own_words.applies(w):
        try:
            own = answer(OWN_WORDS, own_words.LABEL, own_words.LABEL, "sky", own_words.predictor(w, progress))
            answers.insert(0, own)
        except UserError as error:
            warnings.append(str(error))
    # The marks in the box are those of the chosen model. Until one is chosen, they are those of the headline's model.
    marked = own if own and w.looking.model != selected.key else selected

    model_shown = selected.predictor.model
    output = 1 if len(problem.classes) == 2 else int(model_shown.decide(selected.found.values[0]))
    bars = Bars(
        "Each model's prediction" if problem.classes else "Each model's prediction and 90% range",
        word_highlights.axis(w, problem, output),
        tuple(_bar(w, each, output) for each in answers),
        marked.key,
        id="predictions",
    )
    second_row: list[Figure] = []
    if w.pinned:
        second_row.append(_pinned(w, problem, inputs, answers, output))
    if nearest := similar_texts.nearest_passages(w, model_shown, inputs[w.roles.text], 0, progress):
        second_row.append(nearest)
    below = [tuple(second_row)] if second_row else []
    legend = word_highlights.legend(problem, marked.predictor.model, output)
    panel = TypedPanel(
        _headline(w, problem, selected, own, output),
        ((bars,), *below),
        f"{legend} Rewriting a real text may not change the real outcome.",
        heights=(3, 2) if similar_texts.embedding_of(model_shown) else (2, 1),
        warning=" ".join(dict.fromkeys(warnings)).strip(),
        partial=True,
        text=w.typed.text,
    )
    # A slow feature must read each clause again to explain it, so the prediction is shown before that.
    if marked.predictor.model.plan.recipe.is_slow and not cache.holds(_shown_once, marked.predictor, w.typed):
        _shown_once(marked.predictor, w.typed)
        return panel

    why = word_highlights.reasons(selected.predictor, inputs, 0, output, progress, others=False)
    title = f"How {wording.quoted(selected.label)} gets its prediction"
    steps = word_highlights.steps(w, selected.predictor, why, title, "leak" if selected.leaks else "honest")
    explained = why.texts if marked is selected else marked.predictor.explain(inputs, 0, output, progress)
    main = [each for each in explained if each.column.name not in w.roles.more_texts]
    return replace(
        panel,
        figures=((bars, steps), *below),
        partial=bool(compared.waiting),
        words=_words(w, main[0]) if main else (),
    )
