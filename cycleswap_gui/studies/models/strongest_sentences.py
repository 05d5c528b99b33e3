"""Inside a model with Meaning: the training sentences that move its predictions most."""

from collections import defaultdict

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.explaining import clause_effects
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Panel, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.models import coefficients
from cycleswap_gui.studies.prediction import similar_texts, word_highlights
from cycleswap_gui.workspace import Workspace, shown_text

MOST_TEXTS = 1_000
"""The sentences come from a random sample of the training texts, since the model must read each one again."""
BARS_AT_EACH_END = 5


@cached
def _sentence_effects(
    problem: Problem, model: Model, column: str, output: int, progress: Progress
) -> dict[str, dict[int, float]]:
    """Return, for each sentence of some training texts, its effect on the prediction of each row that has it."""
    rows = np.random.default_rng(0).permutation(model.train)[:MOST_TEXTS]
    effects = defaultdict[str, dict[int, float]](dict)
    for part, effect in clause_effects.explain(model, problem.inputs, column, rows, output, progress).items():
        effects[part.text][part.row] = effect
    return effects


def _class_shown(w: Workspace, problem: Problem) -> int:
    """Return the class whose probability is explained: the second of two, or the selected one of more. 0 for a number."""
    if len(problem.classes) == 2:
        return 1
    if w.looking.of_class in problem.classes:
        return problem.classes.index(w.looking.of_class)
    return 0


def _bars(
    w: Workspace, model: Scored, effects: dict[str, dict[int, float]], column: str, text_helps: bool
) -> tuple[Bar, ...]:
    """Return bars for the sentences with the highest and the lowest mean effect."""
    means = {sentence: sum(by_row.values()) / len(by_row) for sentence, by_row in effects.items()}
    ranked = sorted(
        (sentence for sentence in means if means[sentence]), key=lambda sentence: -means[sentence]
    )
    bars = []
    for sentence in dict.fromkeys(ranked[:BARS_AT_EACH_END] + ranked[-BARS_AT_EACH_END:]):
        effect = means[sentence]
        bars.append(
            Bar(
                wording.clipped(sentence, 200),
                100 * effect if w.roles.task == "classes" else effect,
                word_highlights.change_text(w, effect),
                coefficients.effect_tone(effect, text_helps, model.leaks),
                evidence=Evidence(
                    "Texts with this sentence", np.array(list(effects[sentence])), column=column
                ),
            )
        )
    return tuple(bars)


def panel(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the sentences that raise and lower the prediction most.

    A single sentence has no test of its own. So the headline names one only if the model is clearly better with text.
    """
    problem = tables.problem_of(w, progress)
    fitted = fits.final(w, model.recipe, progress)
    block = similar_texts.embedding_of(fitted, shown_text(w, model.recipe))
    if not block:
        return Panel(
            Claim(f"{wording.quoted(model.label)} does not use Meaning. Choose a model that does.", False)
        )
    output = _class_shown(w, problem)
    effects = _sentence_effects(problem, fitted, block.column.name, output, progress)
    compared = comparison.compare(w, progress)
    text_helps = model.index > 0 and comparison.judgement(w, compared, model, progress).verdict == "better"
    bars = _bars(w, model, effects, block.column.name, text_helps)

    outcome = (
        f"the probability of {wording.quoted(problem.classes[output])}"
        if problem.classes
        else "the prediction"
    )
    if bars and text_helps:
        strongest = max(bars, key=lambda bar: abs(bar.value))
        headline = Claim(
            f"“{wording.clipped(strongest.label, 90)}” changes {outcome} most, by {strongest.text}.", True
        )
    else:
        headline = Claim(
            "The test rows do not show that the text helps this model, so these effects could be luck.", False
        )
    texts = wording.counted(len({row for by_row in effects.values() for row in by_row}), "training text")
    note = (
        f"{model.recipe.method_note} Each sentence of {texts} was read alone. "
        "Its bar is its share of the change from a prediction with no text."
    )
    chart = Bars(f"Sentences{block.within} that raise and lower {outcome} most", "", bars, id="sentences")
    return Panel(headline, ((chart,),), note, hint="Click a bar to see its texts.")
