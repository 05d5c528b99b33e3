"""Hunt the leak: clues before the student answers, and the truth and the detector's findings after."""

import numpy as np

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

EXAMPLES, MOST_COLUMNS = 12, 12
STEPS = (
    ("1", "Start a round. One leak is hidden in your data, or none. The seed decides."),
    ("2", "Look at the clues here, and at any other tab. Some of the changes are not leaks."),
    ("3", "Give your answer. Then you see the truth, and what the automatic checks found."),
    ("4", "End the hunt to get your own data back."),
)


def _texts(w: Workspace, marks: tuple[str, ...], progress: Progress) -> tuple[Passages, ...]:
    """Rows from the two ends of the target. Long texts lose their middle, since notes stand at the ends."""
    problem = tables.problem_of(w, progress)
    groups, texts = tables.target_groups(problem, problem.rows, w.roles.unit), problem.text().values

    def passage(row: int) -> Passage:
        text = texts[row] if len(texts[row]) <= 200 else f"{texts[row][:110]} … {texts[row][-80:]}"
        spans: list[tuple[int, int, Tone]] = [
            (at, at + len(m), "leak") for m in marks if (at := text.rfind(m)) >= 0
        ]
        return evidence.excerpt(tables.target_text(w, problem, row), text, spans)

    def side(id: str, name: str, rows: Indices) -> Passages:
        shown = sorted(sampled(rows, 5 * EXAMPLES), key=lambda row: not any(m in texts[row] for m in marks))
        return Passages(
            f"{wording.capital(problem.target.title)}: {name}", tuple(map(passage, shown[:EXAMPLES])), id=id
        )

    return side("first", *groups[0]), side("last", *groups[-1])


def _clue(w: Workspace, progress: Progress) -> tuple[tuple[Figure, ...], str]:
    clue, sample = w.looking.leakage.clue, scanning.sample(w, progress)
    problem, target = sample.problem, sample.problem.target
    if clue == "words":
        words = manual_checks.strongest_words(w, w.roles.text, progress)
        return words.figures[0], "Could an author have written these?"
    if clue == "columns":
        traits = {c.title: columns.trait_of(sample, c, progress) for c in sample.columns if c.kind != "text"}
        traits["Row number"] = columns.row_order(sample).trait
        shares = [(max(0, columns.alone(sample, trait)), name) for name, trait in traits.items()]
        bars = [
            Bar(name, 100 * share, wording.percent(share))
            for share, name in sorted(shares)[::-1][:MOST_COLUMNS]
        ]
        chart = Bars(
            f"How much of “{target.title}” each column explains alone", "Share (%)", tuple(bars), id="columns"
        )
        return (chart,), "Does any column predict so well that it may come after the outcome?"
    if clue == "rows":
        order = np.argsort(coded(problem.text())[1], kind="stable")
        others = [problem.table[name] for name in w.roles.others[:2]]
        grid = grids.cells_grid(
            "Rows, sorted by their text",
            [target, *others, problem.text()],
            order,
            problem.text().name,
            id="rows",
        )
        return (grid,), "Do whole rows repeat?"
    return _texts(w, (), progress), "What differs between the two sides, and when was it written?"


def _is_planted(found: Candidate, plant: Plant) -> bool:
    """A remark can also be found by its words, and a phrase as a remark."""
    if found.column != plant.column:
        return False
    if found.kind == plant.kind != "phrase":
        return True
    by_words = {found.kind, plant.kind} <= {"phrase", "note"}
    return by_words and any(mark.strip("[].") in each for mark in plant.marks for each in found.evidence)


def _revealed(w: Workspace, hunt: Hunt, progress: Progress) -> Panel:
    plant, w = tables.planted(w, hunt, progress), replace_at(w, "leakage.hunt.fixes", ())
    found = findings.of(w, progress)
    right = "Correct" if hunt.answer == plant.kind else "Incorrect"
    place = next((n for n, each in enumerate(found, 1) if _is_planted(each.candidate, plant)), 0)
    if plant.kind == "none":
        note = "Any finding in this list was in the data before the hunt."
    elif place:
        note = f"The checks report it as finding {place}. Open “Findings” to see its effect and to fix it."
    else:
        note = "The checks did not report it. They report only what clearly predicts the target or improves the score."
    listed = listing(w, found, progress, found[place - 1] if place else None)
    top = (
        (listed,)
        if found
        else (Passages("Findings", (Passage("", "The checks found nothing."),), id="findings"),)
    )
    return Panel(
        f"{right}. {PLANTED[plant.kind]}. {plant.truth}",
        (top, _texts(w, plant.marks, progress) if plant.marks else _clue(_pointing(w, plant), progress)[0]),
        f"You answered: {PLANTED[hunt.answer or 'none'].lower()}. {note}",
        heights=(2, 3),
    )


def _pointing(w: Workspace, plant: Plant) -> Workspace:
    return replace_at(w, "looking.leakage.clue", "rows" if plant.kind == "duplicates" else "columns")


def study(w: Workspace, progress: Progress) -> Panel:
    round_ = w.leakage.hunt
    if round_ is None:
        tables.problem_of(w, progress)
        steps = Grid("How to play", trs("step", "what_to_do"), STEPS, wide=1, wrap=True, id="steps")
        return Panel(
            "Can you find a leak without the automatic checks? The same seed gives everyone the same round.",
            ((steps,),),
        )
    if round_.answer:
        return _revealed(w, round_, progress)
    figures, question = _clue(w, progress)
    note = "Every tab shows the changed data until you end the hunt."
    return Panel(f"Round {round_.seed}: one leak is hidden here, or none. {question}", (figures,), note)
