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
from cycleswap_gui.studies.prediction import similar_texts, word_highlights
from cycleswap_gui.workspace import Workspace, shown_text

MOST_TEXTS = 1_000
MOST_BARS = 5


@cached
def _tried(
    problem: Problem, model: Model, name: str, output: int, progress: Progress
) -> dict[str, dict[int, float]]:
    """For each sentence of some training texts: the rows that have it, and its effect on each."""
    rows = np.random.default_rng(0).permutation(model.train)[:MOST_TEXTS]
    found = defaultdict[str, dict[int, float]](dict)
    for part, effect in clause_effects.explain(model, problem.inputs, name, rows, output, progress).items():
        found[part.text][part.row] = effect
    return found


def panel(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, fitted = tables.problem_of(w, progress), fits.final(w, model.recipe, progress)
    if not (block := similar_texts.embedding_of(fitted, shown_text(w, model.recipe))):
        return Panel(
            Claim(f"{wording.quoted(model.label)} does not use Meaning. Choose a model that does.", False)
        )
    classes, name = problem.classes, block.column.name
    chosen = len(classes) > 2 and w.looking.of_class in classes
    output = classes.index(w.looking.of_class) if chosen else int(len(classes) == 2)
    what = f"the probability of {wording.quoted(classes[output])}" if classes else "the prediction"
    tried = _tried(problem, fitted, name, output, progress)
    effects = {sentence: sum(found.values()) / len(found) for sentence, found in tried.items()}
    compared = comparison.compare(w, progress)
    clear = model.index > 0 and comparison.judgement(w, compared, model, progress).verdict == "better"

    def bar(sentence: str) -> Bar:
        effect, rows = effects[sentence], np.array(list(tried[sentence]))
        return Bar(
            wording.clipped(sentence, 200),
            effect * (100 if classes else 1),
            word_highlights.change_text(w, effect),
            "leak" if model.leaks else "baseline" if not clear else "up" if effect > 0 else "down",
            evidence=Evidence("Texts with this sentence", rows, column=name),
        )

    ranked = sorted(filter(effects.__getitem__, effects), key=effects.__getitem__, reverse=True)
    bars = tuple(map(bar, dict.fromkeys(ranked[:MOST_BARS] + ranked[-MOST_BARS:])))
    top = max(bars, key=lambda bar: abs(bar.value), default=None)
    said = (
        f"“{wording.clipped(top.label, 90)}” changes {what} most, by {top.text}."
        if top and clear
        else "The test rows do not show that the text helps this model, so these effects could be luck."
    )
    texts = len({row for found in tried.values() for row in found})
    note = (
        f"{model.recipe.method_note} Each sentence of {wording.counted(texts, 'training text')} was read alone. "
        "Its bar is its share of the change from a prediction with no text."
    )
    chart = Bars(f"Sentences{block.within} that raise and lower {what} most", "", bars, id="sentences")
    return Panel(Claim(said, top and clear), ((chart,),), note, hint="Click a bar to see its texts.")
