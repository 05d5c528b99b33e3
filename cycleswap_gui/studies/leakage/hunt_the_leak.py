"""Hunt the leak: clues before the student answers, and the truth and the detector's findings after."""

import numpy as np

from cycleswap_gui import screen_hints
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.planting import Plant
from cycleswap_gui.engine.leakage.searches import columns
from cycleswap_gui.engine.table import Indices, coded, sampled
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel, Passage, Passages, Tone, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, tables
from cycleswap_gui.studies.data import grids
from cycleswap_gui.studies.detection import findings, scanning
from cycleswap_gui.studies.leakage import manual_checks
from cycleswap_gui.studies.leakage.findings import listing
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.leakage import PLANTED, Hunt

EXAMPLES = 12
MOST_COLUMNS = 12
STEPS = (
    ("1", "Start a round. One leak is hidden in your data, or none. The seed decides."),
    ("2", "Look at the clues here, and at any other tab. Some of the changes are not leaks."),
    ("3", "Give your answer. Then you see the truth, and what the automatic checks found."),
    ("4", "End the hunt to get your own data back."),
)


def study(w: Workspace, progress: Progress) -> Panel:
    """Show how to play, or a clue while a round has no answer, or else the truth."""
    hunt = w.leakage.hunt
    if hunt is None:
        tables.problem_of(w, progress)  # a fault in the roles shows before a round starts
        steps = Grid("How to play", trs("step", "what_to_do"), STEPS, wide=1, wrap=True, id="steps")
        return Panel(
            "Can you find a leak without the automatic checks? The same seed gives everyone the same round.",
            ((steps,),),
        )
    if hunt.answer:
        return _revealed(w, hunt, progress)
    figures, question = _clue(w, progress)
    note = "Every tab shows the changed data until you end the hunt."
    return Panel(f"Round {hunt.seed}: one leak is hidden here, or none. {question}", (figures,), note)


def _clue(w: Workspace, progress: Progress) -> tuple[tuple[Figure, ...], str]:
    """Return the figures of the selected clue, and the question to ask of them."""
    match w.looking.leakage.clue:
        case "words":
            words = manual_checks.strongest_words(w, w.roles.text, progress)
            return words.figures[0], "Could an author have written these?"
        case "columns":
            return (
                _column_shares(w, progress),
            ), "Does any column predict so well that it may come after the outcome?"
        case "rows":
            return (_sorted_rows(w, progress),), "Do whole rows repeat?"
        case "texts":
            return _texts(w, (), progress), "What differs between the two sides, and when was it written?"


def _column_shares(w: Workspace, progress: Progress) -> Bars:
    """Return how much of the target each column other than a text explains alone, and the rows' order too."""
    sample = scanning.sample(w, progress)
    traits = {
        column.title: columns.trait_of(sample, column, progress)
        for column in sample.columns
        if column.kind != "text"
    }
    traits["Row number"] = columns.row_order(sample).trait
    shares = sorted(
        ((max(0, columns.alone(sample, trait)), name) for name, trait in traits.items()), reverse=True
    )
    bars = tuple(Bar(name, 100 * share, wording.percent(share)) for share, name in shares[:MOST_COLUMNS])
    title = f"How much of “{sample.problem.target.title}” each column explains alone"
    return Bars(title, "Share (%)", bars, id="columns")


def _sorted_rows(w: Workspace, progress: Progress) -> Grid:
    """Return the table sorted by its text, so that copies stand together."""
    problem = scanning.sample(w, progress).problem
    text = problem.text()
    _, text_codes = coded(text)
    shown = [problem.target, *(problem.table[name] for name in w.roles.others[:2]), text]
    order = np.argsort(text_codes, kind="stable")
    return grids.cells_grid("Rows, sorted by their text", shown, order, text.name, id="rows")


def _texts(w: Workspace, planted: tuple[str, ...], progress: Progress) -> tuple[Passages, ...]:
    """Return texts from the two ends of the target. Those with a `planted` phrase come first, with it highlighted."""
    problem = tables.problem_of(w, progress)
    groups = tables.target_groups(problem, problem.rows, w.roles.unit)
    texts = problem.text().values

    def passage(row: int) -> Passage:
        text = texts[row]
        if len(text) > 200:  # a long text loses its middle, since tags and remarks stand at the ends
            text = f"{text[:110]} … {text[-80:]}"
        highlights: list[tuple[int, int, Tone]] = [
            (text.rfind(phrase), text.rfind(phrase) + len(phrase), "leak")
            for phrase in planted
            if phrase in text
        ]
        return evidence.excerpt(tables.target_text(w, problem, row), text, highlights)

    def side(id: str, name: str, rows: Indices) -> Passages:
        some = sampled(rows, 5 * EXAMPLES)
        shown = sorted(some, key=lambda row: not any(phrase in texts[row] for phrase in planted))[:EXAMPLES]
        return Passages(f"{wording.capital(problem.target.title)}: {name}", tuple(map(passage, shown)), id=id)

    return side("first", *groups[0]), side("last", *groups[-1])


def _is_planted(candidate: Candidate, plant: Plant) -> bool:
    """Return whether a finding is the leak that the hunt added.

    A column can have many phrases, so a phrase must have the planted words. With those words, a remark can also be
    found as a phrase, and a phrase as a remark.
    """
    if candidate.column != plant.column:
        return False
    if candidate.kind == plant.kind and plant.kind != "phrase":
        return True
    if not {candidate.kind, plant.kind} <= {"phrase", "note"}:
        return False
    return any(phrase.strip("[].") in words for phrase in plant.leaking_words for words in candidate.evidence)


def _revealed(w: Workspace, hunt: Hunt, progress: Progress) -> Panel:
    """Show whether the answer was correct, what was planted, and what the checks find before any fix of the hunt."""
    plant = tables.planted(w, hunt, progress)
    w = replace_at(w, "leakage.hunt.fixes", ())
    found = findings.of(w, progress)
    planted = next((finding for finding in found if _is_planted(finding.candidate, plant)), None)
    if plant.kind == "none":
        note = "Any finding in this list was in the data before the hunt."
    elif planted:
        number = found.index(planted) + 1
        note = f"The checks report it as finding {number}. {screen_hints.OPEN_FINDINGS}"
    else:
        note = "The checks did not report it. They report only what clearly predicts the target or improves the score."

    findings_list: Figure = Passages("Findings", (Passage("", "The checks found nothing."),), id="findings")
    if found:
        findings_list = listing(w, found, progress, planted)
    result = "Correct" if hunt.answer == plant.kind else "Incorrect"
    return Panel(
        f"{result}. {PLANTED[plant.kind]}. {plant.truth}",
        ((findings_list,), _where_it_shows(w, plant, progress)),
        f"You answered: {PLANTED[hunt.answer or 'none'].lower()}. {note}",
        heights=(2, 3),
    )


def _where_it_shows(w: Workspace, plant: Plant, progress: Progress) -> tuple[Figure, ...]:
    """Return the clue that shows the planted leak best."""
    if plant.leaking_words:
        return _texts(w, plant.leaking_words, progress)
    if plant.kind == "duplicates":
        return (_sorted_rows(w, progress),)
    return (_column_shares(w, progress),)
