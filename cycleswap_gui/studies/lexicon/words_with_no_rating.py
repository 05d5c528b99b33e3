"""Lexicon mismatch, measured: what the scores follow, and which words that go with the target have no rating."""

import numpy as np

from cycleswap_gui.content import lexicon
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.groups import has_long_tail
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.vocabulary import PLAIN, STOP_WORDS, counts_of, fewest_for_keyword
from cycleswap_gui.engine.linear import correlations, unexplained
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, is_negation, word_of
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Grid, Panel, tr, wording
from cycleswap_gui.panel.labels import Name, as_id
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.studies import fits, one_text, tables
from cycleswap_gui.workspace import Recipe, Workspace, shown_text

LISTED = 40
AGAINST = -0.2
"""A target whose correlation with VADER is below this is one where lower is better."""


def mean_bars(
    id: str, title: str, scores: Floats, groups: list[tuple[str, Indices]], axis: str = "average score"
) -> Bars:
    means = [(name, rows, float(scores[rows].mean())) for name, rows in groups]
    bars = tuple(
        Bar(name, mean, wording.number(mean, 2), evidence=Evidence(f"{title}: {name}", rows))
        for name, rows, mean in means
    )
    return Bars(f"Average score by {wording.quoted(title)}", axis, bars, id=id)


def study(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    corpus, table = one_text.corpus(w, progress), problem.table
    scores = Scoring.of("vader", w.lexicon).column(corpus, progress)
    ratings, pieces = lexicon.ratings(w.lexicon.edits), corpus.pieces(progress)
    known = pieces.sums(
        [word_of(piece).lower() in ratings for piece in paced(pieces.names, "Looking words up", progress)]
    )
    share = known[corpus.of_row[problem.rows]].sum() / corpus.lengths(progress)[problem.rows].sum()

    def by(id: str, column: Column) -> Bars:
        return mean_bars(id, column.title, scores, tables.column_groups(column, problem.rows))

    if truth := [column for column in table.columns if column.hidden and tables.has_few_values(column)]:
        charts = [by("truth", truth[0])]
    else:
        groups = tables.target_groups(problem, problem.rows, w.roles.unit)[:8]
        charts = [mean_bars("target", problem.target.title, scores, groups)]
    if other := by_column(w, problem):
        charts.append(by("groups", table[other]))

    words, capped = _unrated(w, problem, progress)
    lacking = [
        wording.quoted(str(key)) for key, action in zip(words.keys, words.actions, strict=True) if action
    ][:3]
    said = f"VADER has a rating for {wording.percent(share)} of the words in these texts."
    target = wording.quoted(problem.target.title)
    foreign = one_text.is_foreign(w, progress)
    if lacking:
        verb = "is" if len(lacking) == 1 else "are"
        said += f" It has no rating for {wording.joined(lacking)}, which {verb} clearly related to {target}."
    elif not foreign:
        said += f" No word without a rating is clearly related to {target}."
    distinct = wording.counted(len(np.unique(scores[problem.rows])), "different score")
    zeros = wording.percent((scores[problem.rows] == 0).mean())
    return Panel(
        Claim(said, lacking),
        (tuple(charts), (words,)) if words.rows else (tuple(charts),),
        f"{one_text.note(w)}The texts have {distinct}, and {zeros} of the texts score exactly 0."
        + capped * bool(words.rows),
        hint="Click a suggested rating to use it. Double-click a word to see its texts." * bool(words.rows),
        warning=one_text.vader_warning(w, progress),
    )


def favour(problem: Problem, rows: Indices, progress: Progress) -> Floats:
    """A weight for the target, or for each class: +1 for the good end, and −1 for the bad end.

    A higher number is good unless VADER clearly says otherwise. Of classes, VADER's favourite and least favourite count.
    """
    scores = Scoring().column(problem.corpus(progress), progress)[rows]
    y = problem.y[rows]
    if len(problem.classes) > 2:
        count = len(problem.classes)
        means = np.bincount(y, scores - scores.mean(), count) / np.bincount(y, minlength=count).clip(1)
        order, weights = np.argsort(means, kind="stable"), np.zeros(len(means))
        weights[order[[0, -1]]] = -1, 1
        return weights
    against = np.ptp(scores) and np.ptp(y) and np.corrcoef(scores, y)[0, 1] < AGAINST
    return np.array([0.0, 1.0] if problem.classes else [1.0]) * (-1 if against else 1)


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


def _unrated(w: Workspace, problem: Problem, progress: Progress) -> tuple[Grid, str]:
    """Words that VADER lacks and that follow what the other columns leave unexplained, by more than luck. And a note."""
    train, inputs = fits.training_rows(w, progress), problem.inputs
    counts = counts_of(one_text.corpus(w, progress), PLAIN, progress)
    frequency, stock = counts.frequency(train), lexicon.ratings()
    columns = [
        n
        for n in np.flatnonzero(frequency >= fewest_for_keyword(len(train)))
        if text.is_letters(word := counts.names[n])
        and not (
            word in stock
            or word in STOP_WORDS
            or word in BOOSTERS
            or is_negation(word)
            or text.HAS_UNSPACED.match(word)
        )
        and f"{word}'t" not in text.CONTRACTIONS
    ]
    present = counts.rows(train)[:, columns].sign()
    x = design(fits.fitted(w, Recipe(learner="mean"), progress).blocks, inputs, train, progress)
    weights = favour(problem, train, progress)
    y, capped = problem.targets(train) @ weights[:, None], ""
    if has_long_tail(y[:, 0]):
        y = y.clip(*np.quantile(y, [0.05, 0.95]))
        low, high = (
            wording.amount(end, w.roles.unit) for end in sorted(weights[0] * np.array([y.min(), y.max()]))
        )
        capped = f" For this list, the target is limited to between {low} and {high}, to reduce the effect of extremes."
    residuals = unexplained(x, y, progress)
    clear = claims.associations(present, residuals[:, 0]) != 0
    strength = np.abs(correlations(present, residuals))[:, 0].round(12) * clear
    found = []
    for n in np.argsort(-strength, kind="stable")[:LISTED]:
        if strength[n]:
            has = present[:, n].toarray()[:, 0] > 0
            gap = float(residuals[has].mean() - residuals[~has].mean())
            found.append((counts.names[columns[n]], int(has.sum()), gap))

    ratings, largest = lexicon.ratings(w.lexicon.edits), max((abs(each[2]) for each in found), default=0) or 1
    named = [
        wording.quoted(problem.classes[n]) for n in np.argsort(-weights) if problem.classes and weights[n]
    ]
    heading = Name(
        as_id(" over ".join(named) or f"{problem.target.title} with the word"),
        " against ".join(named) or f"Difference in {problem.target.title}",
    )
    unit, scale = ("points", 100) if problem.classes else (w.roles.unit, 1)
    rows, actions = [], []
    for word, texts, gap in found:
        effect = wording.amount(gap * scale * (weights.sum() or 1), unit, signed=True)
        suggested = float(np.sign(gap) * max(0.5, round(6 * abs(gap) / largest) / 2))
        rating = wording.number(ratings[word], 1, signed=True) if word in ratings else "none"
        link = wording.Cell(f"Rate it {wording.number(suggested, 1, True)}", suggested, "link")
        rows.append((word, wording.whole(texts), effect, rating, "" if word in ratings else link))
        actions.append(None if word in ratings else (word, suggested))
    grid = Grid(
        f"Words with no rating that are related to {wording.quoted(problem.target.title)} in the training rows",
        (tr("word"), tr("texts"), heading, tr("your_rating"), tr("suggestion")),
        rows,
        frozenset({1, 2, 3, 4}),
        evidence=[Evidence.in_training(row[0], train, shown_text(w)) for row in rows],
        keys=[row[0] for row in rows],
        selected=w.looking.lexicon_word,
        actions=actions,
        id="unrated",
    )
    return grid, capped
