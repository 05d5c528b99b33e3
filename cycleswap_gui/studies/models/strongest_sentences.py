"""Inside a model with Meaning: the training sentences that move its predictions most."""

from collections import defaultdict

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.models import sentence_effects
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.models.sentence_effects import SentenceEffect
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Panel, Tone, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, meaning, tables, word_marks
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.workspace import Workspace, shown_text

MOST_TEXTS = 1_000
MOST_BARS = 5


@cached
def _tried(
    problem: Problem, model: Model, name: str, output: int, progress: Progress
) -> dict[str, list[SentenceEffect]]:
    rows, found = np.random.default_rng(0).permutation(model.train)[:MOST_TEXTS], defaultdict(list)
    for each in sentence_effects.explain(model, problem.inputs, name, rows, output, progress):
        found[each.sentence].append(each)
    return found


def panel(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, fitted = tables.problem_of(w, progress), fits.final(w, model.recipe, progress)
    if not (block := meaning.block_of(fitted, shown_text(w, model.recipe))):
        return Panel(
            Claim(f"{wording.quoted(model.label)} does not use Meaning. Choose a model that does.", False)
        )
    classes, name = problem.classes, block.column.name
    chosen = len(classes) > 2 and w.looking.of_class in classes
    output = classes.index(w.looking.of_class) if chosen else int(len(classes) == 2)
    what = f"the probability of {wording.quoted(classes[output])}" if classes else "the prediction"
    tried = _tried(problem, fitted, name, output, progress)
    effects = {sentence: sum(each.effect for each in found) / len(found) for sentence, found in tried.items()}
    compared = comparison.compare(w, progress)
    clear = model.index > 0 and comparison.judgement(w, compared, model, progress).verdict == "better"

    def chart(sign: int, verb: str, tone: Tone, id: str) -> Bars:
        ranked = sorted(
            (each for each in effects if sign * effects[each] > 0), key=lambda each: -abs(effects[each])
        )
        bars = tuple(
            Bar(
                wording.clipped(sentence, 200),
                effects[sentence] * (100 if classes else 1),
                word_marks.change_text(w, effects[sentence]),
                "leak" if model.leaks else tone if clear else "baseline",
                evidence=Evidence(
                    "Texts that were tried without it",
                    np.array([each.row for each in tried[sentence]]),
                    column=name,
                ),
            )
            for sentence in ranked[:MOST_BARS]
        )
        return Bars(f"Sentences{block.within} that {verb} {what} most", "", bars, id=id)

    charts = chart(1, "raise", "up", "higher"), chart(-1, "lower", "down", "lower")
    top = max((bar for each in charts for bar in each.bars), key=lambda bar: abs(bar.value), default=None)
    said = (
        f"{wording.quoted(wording.clipped(top.label, 70))} changes {what} most, by {top.text}."
        if top and clear
        else "The test rows do not show that the text helps this model, so these effects may be luck."
    )
    texts = len({each.row for found in tried.values() for each in found})
    note = (
        f"{meaning.METHOD} Each sentence of {wording.counted(texts, 'training text')} was left out in turn, "
        "and its bar is the average change. Click a bar to see its texts."
    )
    return Panel(Claim(said, top and clear), tuple((each,) for each in charts if each.bars), note)
