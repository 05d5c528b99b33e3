"""What each model predicts for a typed text, whether to trust that, and what each of its words did."""

from dataclasses import dataclass, replace

import numpy as np

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.engine import text
from cycleswap_gui.engine.models.word_effects import Explanation, is_pretrained
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel, Tone, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import after_fixes, comparison, fits, meaning, predicting, tables, word_marks
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.predicting import Predictions, Predictor
from cycleswap_gui.workspace import TypedText, Workspace

MOST_MARKS = 60
_SAME_LENGTH = {code: form for code, form in text.PLAIN_FORMS.items() if len(form) == 1}


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedPanel(Panel):
    text: str
    words: tuple[tuple[int, int, Tone, float, str], ...] | None = None
    """Each marked word's place in `text`, its tone and strength, and its effect. None until they are worked out."""


def _words(w: Workspace, explanation: Explanation) -> tuple[tuple[int, int, Tone, float, str], ...]:
    """The model reads the text after leak fixes and in its plain form, so each word is looked up in what was typed."""
    typed, read, at = text.lower(w.typed.text.translate(_SAME_LENGTH)), text.lower(explanation.text), 0
    tones, found = dict(word_marks.tones(w, explanation, MOST_MARKS)), []
    largest = max((abs(word.effect) for word in tones), default=0) or 1
    for word in explanation.words:
        if (start := typed.find(read[word.start : word.end], at)) >= 0:
            at = start + word.end - word.start
            if tone := tones.get(word):
                effect = "" if tone == "unseen" else word_marks.change_text(w, word.effect)
                if abs(word.effect) >= 10_000:  # it must fit above a short word
                    effect = effect and wording.number(word.effect / 1000, 0, signed=True) + "k"
                found.append((start, at, tone, abs(word.effect) / largest, effect))
    return tuple(found)


@cached
def _shown_once(_predictor: Predictor, _typed: TypedText) -> bool:
    return True


def _value(w: Workspace, predicted: Floats, output: int) -> wording.Cell:
    return wording.percent(predicted[output]) if predicted.ndim else predicting.amount(w, float(predicted))


def _bar(w: Workspace, model: Scored, found: Predictions, output: int) -> Bar:
    """There is no range for a leaking model or an unfamiliar text, since the test says nothing about those."""
    predicted, low, high = found.values[0], found.low[0], found.high[0]
    value = 100 * predicted[output] if predicted.ndim else predicted
    tone = fits.tone(w, model.recipe)
    shown = _value(w, predicted, output)
    bar = Bar(model.label, float(value), shown, tone, key=model.index)
    if found.oddities[0] or model.leaks:
        return replace(bar, text=shown.followed_by("  (not reliable)"))
    if predicted.ndim:
        return bar
    ends = "{} to {}".format(*predicting.ends(w, low, high))
    return replace(
        bar, text=shown.followed_by(f"  ({ends})"), margin=(high - low) / 2, lean=(high + low) / 2 - value
    )


def _pinned(
    w: Workspace, problem: Problem, inputs: Inputs, found: dict[Scored, Predictions], output: int
) -> Grid:
    def values(row: int) -> str:
        return ", ".join(
            predicting.value_text(problem.table[name], inputs[name], row) for name in w.roles.others
        )

    cells = [
        (
            each.text,
            values(n),
            *(_value(w, one.values[n], output) + " ?" * bool(one.oddities[n]) for one in found.values()),
        )
        for n, each in enumerate(w.pinned, 1)
    ]
    headers = (tr("pinned_text"), tr("with"), *(each.label for each in found))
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


def study(w: Workspace, progress: Progress) -> Panel:
    w, fixes = after_fixes.for_predictions(w, progress)
    problem, compared = tables.problem_of(w, progress), comparison.compare(w, progress, True)
    selected, typed = comparison.selected_in(w, compared), [w.typed, *w.pinned]
    inputs, rows = predicting.typed_inputs(w, typed, progress), np.arange(len(typed))
    predictors = {each: predicting.predictor(w, each.recipe, progress) for each in compared.models}
    found = {each: predictor.predict(inputs, rows, progress) for each, predictor in predictors.items()}
    predictor, mine = predictors[selected], found[selected]
    output = 1 if len(problem.classes) == 2 else int(predictor.model.decide(mine.values[0]))

    said = predicting.sentence(w, problem, mine, 0, output, selected.recipe.name, selected.leaks)
    if not w.typed.text.strip():
        said = f"Type a text. With none, {wording.quoted(selected.label)} predicts {_value(w, mine.values[0], output)}"
        said += f" for {wording.quoted(problem.classes[output])}." if problem.classes else "."
    bars = Bars(
        "Each model's prediction" + ("" if problem.classes else " and 90% range"),
        word_marks.axis(w, problem, output),
        tuple(_bar(w, each, one, output) for each, one in found.items()),
        selected.index,
        id="predictions",
    )
    pinned: tuple[Figure, ...] = (_pinned(w, problem, inputs, found, output),) if w.pinned else ()
    panel = TypedPanel(
        said,
        (),
        word_marks.legend(problem, output) + " Rewriting a real text may not change the real outcome.",
        heights=(3, 2) if is_pretrained(predictor.model.blocks) else (2, 1),
        warning=" ".join([fixes, *compared.failures]).strip(),
        partial=True,
        text=w.typed.text,
    )
    nearest = meaning.nearest_passages(w, predictor.model, inputs[w.roles.text], 0, progress)
    below = [row] if (row := (*pinned, *filter(None, [nearest]))) else []
    # With a pretrained model the words' effects take too long for a key press, so the prediction is shown first.
    if is_pretrained(predictor.model.blocks) and not cache.holds(_shown_once, predictor, w.typed):
        _shown_once(predictor, w.typed)
        return replace(panel, figures=((bars,), *below))
    why = word_marks.reasons(predictor, inputs, 0, output, progress, others=False)
    title = f"How {wording.quoted(selected.label)} gets its prediction"
    steps = word_marks.steps(w, predictor, why, title, "leak" if selected.leaks else "honest")
    main = [each for each in why.texts if each.column.name not in w.roles.more_texts]
    return replace(
        panel,
        figures=((bars, steps), *below),
        partial=bool(compared.waiting),
        words=_words(w, main[0]) if main else (),
    )
