"""Lexicon mismatch, measured: what the scores follow, and which words that matter have no rating."""

import numpy as np

from cycleswap_gui.engine import text
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.features.recipe import RAREST_KEYWORD, correlations
from cycleswap_gui.engine.features.words import PLAIN, STOP_WORDS, counts_of
from cycleswap_gui.engine.models.linear import solve
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.progress import Progress, paced
from cycleswap_gui.engine.sentiment import lexicon
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, is_negation, word_of
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.studies import fits, tables, wording
from cycleswap_gui.studies.figures import Bar, Bars, Evidence, Grid, Panel
from cycleswap_gui.workspace import Recipe, Workspace

LISTED = 40
NOT_ENGLISH = (
    "VADER is made for English, and these texts are mostly not English. Use bag of words or TF-IDF instead."
)


def mean_bars(
    title: str, scores: Floats, groups: list[tuple[str, Indices]], axis: str = "mean score"
) -> Bars:
    bars = tuple(
        Bar(
            name,
            (mean := float(scores[rows].mean())),
            wording.number(mean, 2),
            evidence=Evidence(f"{title}: {name}", rows),
        )
        for name, rows in groups
    )
    return Bars(f"Mean score by {title}", axis, bars)


def mostly_foreign(problem: Problem, progress: Progress) -> bool:
    corpus = problem.inputs(False, progress).corpus
    return text.is_foreign(" ".join(corpus.at(row)[:300] for row in tables.thinned(problem.rows, 100)))


def mismatch(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    corpus, table = problem.inputs(False, progress).corpus, problem.table
    scores = Scoring.of("vader", w.lexicon).column(corpus, progress)
    ratings, pieces = lexicon.ratings(w.lexicon.edits), corpus.pieces(progress)
    known = pieces.sums(
        [word_of(piece).lower() in ratings for piece in paced(pieces.names, "Looking words up", progress)]
    )
    share = known[corpus.of_row[problem.rows]].sum() / corpus.lengths(progress)[problem.rows].sum()

    truth = [column for column in table.columns if column.hidden and tables.has_few_values(column)][:1]
    charts = [mean_bars(column.title, scores, tables.column_groups(column, problem.rows)) for column in truth]
    if not truth:
        charts.append(
            mean_bars(problem.target.title, scores, tables.target_groups(problem, problem.rows)[:8])
        )
    if other := by_column(w, problem):
        charts.append(mean_bars(table[other].title, scores, tables.column_groups(table[other], problem.rows)))

    words = _unrated(w, problem, progress)
    lacking = [wording.quoted(row[0]) for row in words.rows if row[3] == "none"][:3]
    said = f"VADER rates {wording.percent(share)} of the words in these texts."
    if lacking:
        said += f" It is silent on {wording.joined(lacking)}, which go with {problem.target.title}."
    distinct = wording.counted(len(np.unique(scores[problem.rows])), "distinct score")
    zeros = wording.percent((scores[problem.rows] == 0).mean())
    return Panel(
        said,
        (tuple(charts), (words,)),
        f"There are {distinct}, and {zeros} of the texts score exactly 0. Double-click a word to see its texts.",
        warning=NOT_ENGLISH if mostly_foreign(problem, progress) else "",
    )


def by_column(w: Workspace, problem: Problem) -> str:
    """The chosen column to compare groups by, or else the first that has few values."""
    table = problem.table
    if w.looking.by_column in (column.name for column in table.columns):
        return w.looking.by_column
    names = (
        *w.roles.others,
        w.roles.group,
        *(c.name for c in table.columns if c.kind == "category" and not c.hidden),
    )
    return next((n for n in names if n and n != w.roles.target and tables.has_few_values(table[n])), "")


def _unrated(w: Workspace, problem: Problem, progress: Progress) -> Grid:
    """Words that the stock lexicon lacks, by how closely they follow what the other columns leave unexplained."""
    train, inputs = fits.training_rows(w, progress), problem.inputs(False, progress)
    counts = counts_of(inputs.corpus, PLAIN, progress)
    frequency, stock = counts.frequency(train), lexicon.ratings()
    columns = [
        n
        for n in np.flatnonzero(frequency >= max(3, RAREST_KEYWORD * len(train)))
        if (word := counts.names[n]).isalpha()
        and not (
            word in stock
            or word in STOP_WORDS
            or word in BOOSTERS
            or is_negation(word)
            or text.HAS_HAN.match(word)
        )
        and f"{word}'t" not in text.CONTRACTIONS
    ]
    present = counts.rows(train)[:, columns].sign()
    x = design(fits.fitted(w, Recipe(learner="mean"), progress).blocks, inputs, train, progress)
    targets = problem.targets(train)[:, 1:] if len(problem.classes) == 2 else problem.targets(train)
    residuals = np.column_stack([y - solve(x, y, 0, progress).predict(x) for y in targets.T])
    strength = np.abs(correlations(present, residuals)).round(12)
    ratings = lexicon.ratings(w.lexicon.edits)
    rows = []
    for n in np.argsort(-strength.max(axis=1), kind="stable")[:LISTED]:
        word, which, has = (
            counts.names[columns[n]],
            int(strength[n].argmax()),
            present[:, n].toarray()[:, 0] > 0,
        )
        if strength[n, which] == 0:
            break
        gap = residuals[has, which].mean() - residuals[~has, which].mean()
        effect = wording.amount(gap, w.roles.unit, signed=True)
        if problem.classes:
            name = problem.classes[1 if len(problem.classes) == 2 else which]
            effect = f"{wording.number(100 * gap, 0, signed=True)} points for {wording.quoted(name)}"
        rating = wording.number(ratings[word], 1, signed=True) if word in ratings else "none"
        rows.append((word, f"{has.sum():,}", effect, rating))
    return Grid(
        f"Unrated words that move {problem.target.title} most, in training rows",
        ("Word", "Texts", f"{wording.capital(problem.target.title)} with the word", "Your rating"),
        rows,
        frozenset({1, 2, 3}),
        wide=0,
        evidence=[Evidence(f"Training texts with “{row[0]}”", train, row[0]) for row in rows],
        keys=[row[0] for row in rows],
        selected=w.looking.lexicon_word,
    )
