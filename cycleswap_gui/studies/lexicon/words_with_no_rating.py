"""How well VADER fits this data: what its scores follow, and which words that go with the target have no rating."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.content import lexicon
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.groups import has_long_tail
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.vocabulary import PLAIN, STOP_WORDS, counts_of, fewest_for_keyword
from cycleswap_gui.engine.linear import correlations, residuals_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.sentiment.vader import BOOSTERS, is_negation, word_of
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Grid, Panel, tr, wording
from cycleswap_gui.panel.labels import Name, as_id
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.studies import fits, one_text, tables
from cycleswap_gui.workspace import Recipe, Workspace, shown_text

MOST_WORDS = 40
LOWER_IS_BETTER = -0.2
"""If a target's correlation with the original VADER is below this, its low end is the good one."""
LARGEST_SUGGESTION = 3
"""The rating suggested for the word with the largest effect. The others are in proportion, in steps of 0.5."""


class UnratedWord(NamedTuple):
    """A word that the original lexicon lacks, and that is related to the target."""

    word: str
    text_count: int
    effect: float
    """The mean residual of the training texts with it, minus that of the others. Above 0 is towards the good end."""


def study(w: Workspace, progress: Progress) -> Panel:
    """Show VADER's average score by group, and the unrated words that are related to the target."""
    problem = tables.problem_of(w, progress)
    scores = Scoring.of("vader", w.lexicon).column(one_text.corpus(w, progress), progress)
    charts = _score_charts(w, problem, scores)

    train = fits.training_rows(w, progress)
    weights = favour(problem, train, progress)
    goodness, limit_note = _limited_target(w, problem, train, weights)
    words = _unrated_words(w, problem, train, goodness, progress)

    different_scores = wording.counted(len(np.unique(scores[problem.rows])), "different score")
    zeros = wording.percent((scores[problem.rows] == 0).mean())
    note = f"{one_text.note(w)}The texts have {different_scores}, and {zeros} of the texts score exactly 0."
    headline = _headline(w, problem, words, progress)
    warning = one_text.vader_warning(w, progress)
    if not words:
        return Panel(headline, (charts,), note, warning=warning)
    return Panel(
        headline,
        (charts, (_word_table(w, problem, train, weights, words),)),
        f"{note} {limit_note}".strip(),
        hint="Click a suggested rating to use it. Double-click a word to see its texts.",
        warning=warning,
    )


def _headline(w: Workspace, problem: Problem, words: list[UnratedWord], progress: Progress) -> Claim:
    """Give the share of words that have a rating, and the three strongest that the user has not yet rated."""
    ratings = lexicon.ratings(w.lexicon.edits)
    share = _rated_share(w, problem, ratings, progress)
    coverage = f"VADER has a rating for {wording.percent(share)} of the words in these texts."
    lacking = [wording.quoted(unrated.word) for unrated in words if unrated.word not in ratings][:3]
    target = wording.quoted(problem.target.title)
    if len(lacking) == 1:
        return Claim(
            f"{coverage} It has no rating for {lacking[0]}, which is clearly related to {target}.", True
        )
    if lacking:
        listed = wording.joined(lacking)
        return Claim(
            f"{coverage} It has no rating for {listed}, which are clearly related to {target}.", True
        )
    if one_text.is_foreign(w, progress):
        return Claim(coverage, False)
    return Claim(f"{coverage} No word without a rating is clearly related to {target}.", False)


def _rated_share(w: Workspace, problem: Problem, ratings: dict[str, float], progress: Progress) -> float:
    """Return the share of all words in the texts that have a rating. A word counts each time that it is used."""
    corpus = one_text.corpus(w, progress)
    pieces = corpus.pieces(progress)
    is_rated = [
        word_of(piece).lower() in ratings for piece in paced(pieces.names, "Looking words up", progress)
    ]
    rated_per_text = pieces.sums(is_rated)
    return rated_per_text[corpus.of_row[problem.rows]].sum() / corpus.lengths(progress)[problem.rows].sum()


def _score_charts(w: Workspace, problem: Problem, scores: Floats) -> tuple[Bars, ...]:
    """Return the average score by the data's hidden truth or else by its target, and by one more column."""
    truths = [column for column in problem.table.columns if column.hidden and tables.has_few_values(column)]
    if truths:
        first = mean_bars("truth", truths[0].title, scores, tables.column_groups(truths[0], problem.rows))
    else:
        groups = tables.target_groups(problem, problem.rows, w.roles.unit)[:8]
        first = mean_bars("target", problem.target.title, scores, groups)
    name = by_column(w, problem)
    if not name:
        return (first,)
    column = problem.table[name]
    return first, mean_bars("groups", column.title, scores, tables.column_groups(column, problem.rows))


def mean_bars(
    id: str, title: str, scores: Floats, groups: list[tuple[str, Indices]], axis: str = "average score"
) -> Bars:
    """Return a bar for each named group of rows, with its mean score. `title` is that of the column of groups."""
    bars = []
    for name, rows in groups:
        mean = float(scores[rows].mean())
        bars.append(Bar(name, mean, wording.number(mean, 2), evidence=Evidence(f"{title}: {name}", rows)))
    return Bars(f"Average score by {wording.quoted(title)}", axis, tuple(bars), id=id)


def by_column(w: Workspace, problem: Problem) -> str:
    """Return the column to compare groups by: the chosen one, or else the first that has few values, or else ""."""
    table = problem.table
    if w.looking.by_column in (column.name for column in table.columns):
        return w.looking.by_column
    categories = [column.name for column in table.columns if column.kind == "category" and not column.hidden]
    for name in (*w.roles.others, w.roles.group, *categories):
        if name and name != w.roles.target and tables.has_few_values(table[name]):
            return name
    return ""


def favour(problem: Problem, rows: Indices, progress: Progress) -> Floats:
    """Return the weights that turn the target into one number that is higher for a better row.

    A number gets one weight, and classes one each. A higher number, or the second of two classes, is the good end
    unless the original VADER clearly says otherwise. Of more classes, the one that VADER scores highest gets +1,
    the lowest −1, and the others 0.
    """
    scores = Scoring().column(problem.corpus(progress), progress)[rows]
    y = problem.y[rows]
    class_count = len(problem.classes)
    if class_count > 2:
        # A class with no rows gets 0, which is the average of the centred scores.
        sums = np.bincount(y, scores - scores.mean(), class_count)
        means = sums / np.bincount(y, minlength=class_count).clip(1)
        order = np.argsort(means, kind="stable")
        weights = np.zeros(class_count)
        weights[order[0]] = -1
        weights[order[-1]] = 1
        return weights
    weights = np.array([0.0, 1.0] if problem.classes else [1.0])
    if np.ptp(scores) and np.ptp(y) and np.corrcoef(scores, y)[0, 1] < LOWER_IS_BETTER:
        return -weights
    return weights


def _limited_target(w: Workspace, problem: Problem, train: Indices, weights: Floats) -> tuple[Floats, str]:
    """Return the training rows' target, turned so that higher is better, and a note if it was limited.

    A target with a long tail is limited to its 5th and 95th percentiles, so that a few rows do not decide.
    """
    goodness = problem.targets(train) @ weights
    if not has_long_tail(goodness):
        return goodness, ""
    limits = np.quantile(goodness, [0.05, 0.95])
    low, high = (wording.amount(limit, w.roles.unit) for limit in sorted(weights[0] * limits))
    note = (
        f"For this list, the target is limited to between {low} and {high}, to reduce the effect of extremes."
    )
    return goodness.clip(*limits), note


def _could_be_rated(word: str) -> bool:
    """Return whether a word is one that the original lexicon lacks, and that a rating would make sense for."""
    if not text.is_letters(word) or text.HAS_UNSPACED.match(word):
        return False
    if word in lexicon.entries() or word in STOP_WORDS or word in BOOSTERS or is_negation(word):
        return False
    return f"{word}'t" not in text.CONTRACTIONS  # the "didn" of "didn't"


def _unrated_words(
    w: Workspace, problem: Problem, train: Indices, goodness: Floats, progress: Progress
) -> list[UnratedWord]:
    """Return the unrated words that are related to the target by more than luck, the strongest first.

    A word must be in at least 1% of the training texts. The words are ranked by their correlation with the residuals
    of `goodness` after a regression on the other columns, so a word that only repeats such a column is not listed.
    """
    counts = counts_of(one_text.corpus(w, progress), PLAIN, progress)
    frequent = np.flatnonzero(counts.frequency(train) >= fewest_for_keyword(len(train)))
    candidates = [column for column in frequent if _could_be_rated(counts.names[column])]
    is_present = counts.rows(train)[:, candidates].sign()

    other_columns = design(
        fits.fitted(w, Recipe(learner="mean"), progress).blocks, problem.inputs, train, progress
    )
    residuals = residuals_of(other_columns, goodness[:, None], progress)
    is_clear = claims.associations(is_present, residuals[:, 0]) != 0
    # Rounded, so that words that always occur together keep their order.
    strengths = np.where(is_clear, np.abs(correlations(is_present, residuals))[:, 0].round(12), 0)

    words = []
    for index in np.argsort(-strengths, kind="stable")[:MOST_WORDS]:
        if strengths[index]:
            has_word = is_present[:, index].toarray()[:, 0] > 0
            effect = float(residuals[has_word].mean() - residuals[~has_word].mean())
            words.append(UnratedWord(counts.names[candidates[index]], int(has_word.sum()), effect))
    return words


def _word_table(
    w: Workspace, problem: Problem, train: Indices, weights: Floats, words: list[UnratedWord]
) -> Grid:
    """Return each word's effect on the target, and the user's rating or a link that gives it the suggested one."""
    ratings = lexicon.ratings(w.lexicon.edits)
    largest_effect = max(abs(unrated.effect) for unrated in words) or 1
    unit = "points" if problem.classes else w.roles.unit
    scale = 100 if problem.classes else 1
    if (
        weights.sum() < 0
    ):  # an effect is towards the good end, but the table shows the change in the target itself
        scale = -scale

    rows: list[tuple[str, ...]] = []
    actions: list[tuple[str, float] | None] = []
    for word, text_count, effect in words:
        cells = (word, wording.whole(text_count), wording.amount(effect * scale, unit, signed=True))
        if word in ratings:
            rows.append((*cells, wording.number(ratings[word], 1, signed=True), ""))
            actions.append(None)
        else:
            half_steps = max(1, round(2 * LARGEST_SUGGESTION * abs(effect) / largest_effect))
            suggested = float(np.sign(effect) * half_steps / 2)
            link = wording.Cell(f"Rate it {wording.number(suggested, 1, True)}", suggested, "link")
            rows.append((*cells, "none", link))
            actions.append((word, suggested))
    return Grid(
        f"Words with no rating that are related to {wording.quoted(problem.target.title)} in the training rows",
        (tr("word"), tr("texts"), _effect_heading(problem, weights), tr("your_rating"), tr("suggestion")),
        rows,
        frozenset({1, 2, 3, 4}),
        evidence=[Evidence.in_training(unrated.word, train, shown_text(w)) for unrated in words],
        keys=[unrated.word for unrated in words],
        selected=w.looking.lexicon_word,
        actions=actions,
        id="unrated",
    )


def _effect_heading(problem: Problem, weights: Floats) -> Name:
    """Return the heading of the effects: the classes that they compare, or the target. Lessons know it by its id."""
    if not problem.classes:
        title = problem.target.title
        return Name(as_id(f"{title} with the word"), f"Difference in {title}")
    classes = [wording.quoted(problem.classes[index]) for index in np.argsort(-weights) if weights[index]]
    return Name(as_id(" over ".join(classes)), " against ".join(classes))
