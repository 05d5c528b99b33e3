"""The texts behind a number, with what made them count marked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.language.flags import Matcher, flagged
from cycleswap_gui.engine.language.vocabulary import PLAIN, Tokeniser, counts_of
from cycleswap_gui.engine.table import Column, Table
from cycleswap_gui.panel import Evidence, Grid, Panel, Passage, Passages, Tone, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import grids
from cycleswap_gui.studies.data.grids import leave_out as leave_out
from cycleswap_gui.workspace import Workspace

SHOWN = 50
Marks = Sequence[tuple[int, int, Tone]]


def excerpt(caption: str, passage: str, marks: Marks = (), most: int = 500) -> Passage:
    """At most `most` characters, around the first mark."""
    start = max(0, min(marks[0][0] - most // 3, len(passage) - most)) if marks else 0
    if start:  # at a word's start, if the script has spaces
        start = max(start, passage.find(" ", start - 1, min(start + 20, marks[0][0])) + 1)
    before = "…" if start else ""
    shift = len(before) - start
    shown = before + passage[start : start + most] + ("…" if start + most < len(passage) else "")
    inside = [
        (max(a, start) + shift, min(b, start + most) + shift, t)
        for a, b, t in marks
        if b > start and a < start + most
    ]
    flat = shown.replace("\r", " ").replace("\n", " ")
    return Passage(caption, flat if flat.strip() else "(no text)", tuple(inside))


def flag_marks(matcher: Matcher, passage: str) -> Marks:
    """Mentions under a negation get their own tone."""
    cut = matcher.flag.chinese_words
    return [(a, b, "down" if text.negated(passage, a, cut) else "accent") for a, b in matcher.spans(passage)]


def word_marks(word: str, tokeniser: Tokeniser, passage: str) -> Marks:
    """Where a vocabulary's word or pair stands, in whatever form it was written."""
    lower = text.lower(passage)
    if tokeniser.characters:
        run = r"(?<!\S)" * word.startswith(" ") + re.escape(word.strip()) + r"(?!\S)" * word.endswith(" ")
        return [(*found.span(), "accent") for found in re.finditer(run, lower)]
    wanted = word.split(" ")
    placed = list(tokeniser.placed(passage))
    forms = [form for form, _, _ in placed]
    last = len(wanted) - 1
    return [
        (placed[n][1], placed[n + last][2], "accent")
        for n in range(len(forms) - last)
        if forms[n : n + last + 1] == wanted
    ]


def _cells(w: Workspace, table: Table, row: int, shown: Sequence[Column], progress: Progress) -> Grid:
    columns = [column for column in grids.in_order(w, table, progress) if column not in shown]
    cells = [(column.title, grids.cell(column, row, w.roles)) for column in columns]
    return Grid("", trs("column", "what_it_holds"), cells, wide=1, id="cells")


def texts(w: Workspace, evidence: Evidence, progress: Progress, now: Workspace | None = None) -> Panel:
    """`now` is `w` after some of these rows were left out."""
    problem, now = tables.problem_of(w, progress), now or w
    table = problem.table
    about = table[evidence.column or w.roles.text]
    column = about if about.kind == "text" or about.name in w.roles.texts else table[w.roles.text]
    plain = not (evidence.word or evidence.flag) and column.name == w.roles.text
    further = [table[name] for name in w.roles.more_texts] * plain
    named = dict.fromkeys([about.name, *w.roles.others[:4]])
    others = [table[name] for name in named if name not in (column.name, w.roles.target)]
    corpus = corpus_of(column, progress)
    rows = np.arange(len(problem.table)) if evidence.rows is None else evidence.rows
    marks: Callable[[str], Marks] = lambda _: ()  # noqa: E731
    if evidence.flag:
        rows, matcher = rows[flagged(evidence.flag, corpus, progress)[rows]], Matcher(evidence.flag)
        marks = lambda passage: flag_marks(matcher, passage)  # noqa: E731
    elif evidence.word:
        tokeniser = evidence.tokeniser if isinstance(evidence.tokeniser, Tokeniser) else PLAIN
        rows = counts_of(corpus, tokeniser, progress).holding(evidence.word, rows)
        marks = lambda passage: word_marks(evidence.word, tokeniser, passage)  # noqa: E731

    passages: list[Passage] = []
    most = 20_000 if len(rows) == 1 else 500
    for row in rows[:SHOWN]:
        progress("Finding texts", len(passages) / SHOWN)
        facts = [
            tables.target_text(w, problem, row),
            *(f"{c.title}: {c.show(c.values[row]) or 'blank'}" for c in others),
        ]
        passage = corpus.at(row)
        if link := leave_out(now, table, row):
            line = table.row_numbers[row]
            facts.append(f"row {line}" + " is left out" * (line in now.source.cleaning.left_out))
        found = excerpt(" · ".join(facts), passage, marks(passage), most)
        added = [f"\u2028{each.title}: {excerpt('', each.values[row], (), most).text}" for each in further]
        passages.append(replace(found, text=found.text + "".join(added), link=link))
    shown = f" The first {SHOWN} are shown." if len(rows) > SHOWN else ""
    note = f"{wording.counted(len(rows), 'text')}.{shown}" if len(rows) != 1 else ""
    cells = (_cells(w, table, rows[0], [column, *further], progress),) if len(rows) == 1 else ()
    return Panel(wording.capital(evidence.title), ((Passages("", tuple(passages)), *cells),), note)
