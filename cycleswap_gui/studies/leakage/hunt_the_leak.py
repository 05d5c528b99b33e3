"""Hunt the leak: clues before the student answers, and the truth and the detector's findings after."""

import numpy as np

from cycleswap_gui.engine.leakage.context import explained
from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.engine.leakage.planting import Plant
from cycleswap_gui.engine.leakage.screening import told, told_by
from cycleswap_gui.engine.table import Indices, coded, sampled
from cycleswap_gui.panel import Bar, Bars, Figure, Grid, Panel, Passage, Passages, Tone, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, tables
from cycleswap_gui.studies.data import grids
from cycleswap_gui.studies.leakage import manual_checks
from cycleswap_gui.studies.leakage.findings import listing
from cycleswap_gui.studies.scanning import context_of, scan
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
    clue, context = w.looking.leakage.clue, context_of(w, progress)
    target = context.problem.target
    if clue == "words":
        words = manual_checks.strongest_words(w, w.roles.text, progress)
        return words.figures[0], "Could an author have written these?"
    if clue == "columns":
        columns = [
            column for column in context.columns() if column.kind != "text" and column not in context.texts
        ]
        shares = [
            (max(0, explained(context.y, told(context, c, context.y, progress))), c.title) for c in columns
        ]
        shares.append((max(0, told_by(context, context.rows)), "Row number"))
        bars = [
            Bar(name, 100 * share, wording.percent(share))
            for share, name in sorted(shares)[::-1][:MOST_COLUMNS]
        ]
        chart = Bars(
            f"How much of “{target.title}” each column explains alone", "Share (%)", tuple(bars), id="columns"
        )
        return (chart,), "Does any column predict so well that it may come after the outcome?"
    if clue == "rows":
        order = np.argsort(coded(context.text)[1], kind="stable")
        others = [context.problem.table[name] for name in w.roles.others[:2]]
        grid = grids.cells_grid(
            "Rows, sorted by their text", [target, *others, context.text], order, context.text.name, id="rows"
        )
        return (grid,), "Do whole rows repeat?"
    return _texts(w, (), progress), "What differs between the two sides, and when was it written?"


def _is_planted(finding: Finding, plant: Plant) -> bool:
    named = finding.kind != "phrase" or any(
        mark.strip("[].") in each for mark in plant.marks for each in finding.evidence
    )
    return (finding.kind, finding.column) == (plant.kind, plant.column) and named


def _revealed(w: Workspace, hunt: Hunt, progress: Progress) -> Panel:
    plant, w = tables.planted(w, hunt, progress), replace_at(w, "leakage.hunt.fixes", ())
    found = scan(w, progress)
    right = "Correct" if hunt.answer == plant.kind else "Incorrect"
    place = next((n for n, each in enumerate(found, 1) if _is_planted(each, plant)), 0)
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
