"""The texts behind a number, with a highlight on what made each one count."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.language.flags import Matcher, flagged
from cycleswap_gui.engine.language.vocabulary import PLAIN, Tokeniser, counts_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, Table
from cycleswap_gui.panel import Evidence, Figure, Grid, Panel, Passage, Passages, Tone, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import grids
from cycleswap_gui.workspace import Workspace

MOST_TEXTS = 50
MOST_CHARACTERS = 500
"""Of each text in a list."""
MOST_CHARACTERS_ALONE = 20_000
"""Of a text that is the only one shown."""
MOST_COLUMNS_IN_A_CAPTION = 4
LONGEST_CUT_WORD = 20
"""An excerpt's start moves by at most this many characters to reach the start of a word."""
LINE_BREAK = "\u2028"
"""Starts a new line without starting a new paragraph."""

Highlights = Sequence[tuple[int, int, Tone]]
"""(start, end, tone) of each part of a text that is coloured."""


def _excerpt_start(passage: str, highlights: Highlights, most: int) -> int:
    """Return where an excerpt starts: a third of its length before the first highlight, and not inside a word."""
    if not highlights:
        return 0
    first = highlights[0][0]
    start = min(first - most // 3, len(passage) - most)
    if start <= 0:
        return 0
    space = passage.find(" ", start - 1, min(start + LONGEST_CUT_WORD, first))
    return space + 1 if space >= 0 else start  # Chinese, for one, has no spaces


def excerpt(caption: str, passage: str, highlights: Highlights = (), most: int = MOST_CHARACTERS) -> Passage:
    """Return at most `most` characters of a text, around its first highlight. An ellipsis stands for what is cut."""
    start = _excerpt_start(passage, highlights, most)
    end = start + most
    before = "…" if start else ""
    after = "…" if end < len(passage) else ""
    shown = (before + passage[start:end] + after).replace("\r", " ").replace("\n", " ")

    shift = len(before) - start
    inside = tuple(
        (max(left, start) + shift, min(right, end) + shift, tone)
        for left, right, tone in highlights
        if right > start and left < end
    )
    return Passage(caption, shown if shown.strip() else "(no text)", inside)


def highlights_of_flag(matcher: Matcher, passage: str) -> Highlights:
    """Return where the text mentions a flag's keywords. A mention after a negation gets another tone."""
    return [
        (start, end, "down" if text.negated(passage, start) else "accent")
        for start, end in matcher.spans(passage)
    ]


def _character_highlights(characters: str, passage: str) -> Highlights:
    """Return where a character n-gram stands. A space at either end of it means the edge of a word."""
    pattern = re.escape(characters.strip())
    if characters.startswith(" "):
        pattern = r"(?<!\S)" + pattern
    if characters.endswith(" "):
        pattern += r"(?!\S)"
    return [(match.start(), match.end(), "accent") for match in re.finditer(pattern, text.lower(passage))]


def highlights_of_word(word: str, tokeniser: Tokeniser, passage: str) -> Highlights:
    """Return where a vocabulary's word or pair of words stands in the text, in whatever form it was written."""
    if tokeniser.characters:
        return _character_highlights(word, passage)
    wanted = word.split(" ")
    placed = list(tokeniser.placed(passage))
    tokens = [token for token, _, _ in placed]
    highlights: list[tuple[int, int, Tone]] = []
    for first in range(len(tokens) - len(wanted) + 1):
        if tokens[first : first + len(wanted)] == wanted:
            _, start, _ = placed[first]
            _, _, end = placed[first + len(wanted) - 1]
            highlights.append((start, end, "accent"))
    return highlights


def _tokeniser(evidence: Evidence) -> Tokeniser:
    """Return the tokeniser that made the evidence's word."""
    return evidence.tokeniser if isinstance(evidence.tokeniser, Tokeniser) else PLAIN


def _rows(evidence: Evidence, table: Table, corpus: Corpus, progress: Progress) -> Indices:
    """Return those of the evidence's rows that have its flag or its word; all of them if it has neither."""
    rows: Indices = np.arange(len(table)) if evidence.rows is None else evidence.rows
    if evidence.flag:
        return rows[flagged(evidence.flag, corpus, progress)[rows]]
    if evidence.word:
        return counts_of(corpus, _tokeniser(evidence), progress).holding(evidence.word, rows)
    return rows


def _highlights(evidence: Evidence, matcher: Matcher | None, passage: str) -> Highlights:
    """Return where one text has the evidence's flag, which `matcher` finds, or its word."""
    if matcher:
        return highlights_of_flag(matcher, passage)
    if evidence.word:
        return highlights_of_word(evidence.word, _tokeniser(evidence), passage)
    return ()


def _caption(w: Workspace, now: Workspace, problem: Problem, row: int, columns: Sequence[Column]) -> str:
    """Return a row's target, its values in these columns, and its number in the file. A hunt's rows have no number."""
    facts = [tables.target_text(w, problem, row)]
    facts += [f"{column.title}: {column.show(column.values[row]) or 'blank'}" for column in columns]
    if not now.leakage.hunt:
        number = problem.table.row_numbers[row]
        if number in now.source.cleaning.left_out:
            facts.append(f"row {number} is left out")
        else:
            facts.append(f"row {number}")
    return " · ".join(facts)


def _other_cells(w: Workspace, table: Table, row: int, shown: Sequence[Column], progress: Progress) -> Grid:
    """Return a table of the row's cells, without the columns that are shown already."""
    columns = [column for column in grids.in_order(w, table, progress) if column not in shown]
    cells = [(column.title, grids.cell(column, row, w.roles)) for column in columns]
    return Grid("", trs("column", "what_it_holds"), cells, wide=1, id="cells")


def _count_note(count: int) -> str:
    """Return how many texts there are, unless there is just one."""
    if count == 1:
        return ""
    if count > MOST_TEXTS:
        return f"{count:,} texts. The first {MOST_TEXTS} are shown."
    return f"{count:,} texts."


def texts(w: Workspace, evidence: Evidence, progress: Progress, now: Workspace | None = None) -> Panel:
    """List the texts of the evidence. A single text is shown whole, beside the other cells of its row.

    Each has a link that leaves its row out, unless a model's test errors chose the rows. `w` is the workspace that
    the evidence came from, and `now` is `w` after some of these rows were left out.
    """
    now = now or w
    problem = tables.problem_of(w, progress)
    table = problem.table
    subject = table[evidence.column or w.roles.text]
    is_text = subject.kind == "text" or subject.name in w.roles.texts
    column = subject if is_text else table[w.roles.text]
    further_texts = []
    if column.name == w.roles.text and not evidence.word and not evidence.flag:
        further_texts = [table[name] for name in w.roles.more_texts]
    names = dict.fromkeys([subject.name, *w.roles.others[:MOST_COLUMNS_IN_A_CAPTION]])
    in_caption = [table[name] for name in names if name not in (column.name, w.roles.target)]

    corpus = corpus_of(column, progress)
    rows = _rows(evidence, table, corpus, progress)
    matcher = Matcher(evidence.flag) if evidence.flag else None
    most = MOST_CHARACTERS_ALONE if len(rows) == 1 else MOST_CHARACTERS
    passages: list[Passage] = []
    for row in rows[:MOST_TEXTS]:
        progress("Finding texts", len(passages) / MOST_TEXTS)
        caption = _caption(w, now, problem, row, in_caption)
        passage = excerpt(caption, corpus.at(row), _highlights(evidence, matcher, corpus.at(row)), most)
        lines = [passage.text]
        lines += [
            f"{other.title}: {excerpt('', other.values[row], (), most).text}" for other in further_texts
        ]
        link = None if evidence.by_test_error else grids.leave_out(now, table, row)
        passages.append(replace(passage, text=LINE_BREAK.join(lines), link=link))

    figures: list[Figure] = [Passages("", tuple(passages))]
    if len(rows) == 1:
        figures.append(_other_cells(w, table, rows[0], [column, *further_texts], progress))
    return Panel(wording.capital(evidence.title), (tuple(figures),), _count_note(len(rows)))
