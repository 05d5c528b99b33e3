"""Words: what separates two groups of texts, and any word in its context."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.explore.contrast import Tally, tally
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.flags import Matcher, flagged
from cycleswap_gui.engine.language.vocabulary import Tokeniser, Vocabulary, counts_of
from cycleswap_gui.engine.table import Floats, Indices, sampled
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Grid, Passage, Passages, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, one_text, tables
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.shared import Choices, ExplorePanel
from cycleswap_gui.studies.explore.sides import COLUMN, OTHERS, Side, sides_of
from cycleswap_gui.workspace import Flag, Recipe, Workspace, shown_text

WORDS_IN_CHART = 8
WORDS_IN_TABLE = 150
"""The chart and the table show this many words for each of the two groups."""
TEXTS_IN_CONTEXT = 12
LONGEST_SEARCH = 200
"""Only this many characters of the search box are read."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """The words to show by one method. A word is its column in the vocabulary."""

    headline: Claim
    title: str
    axis: str
    scores: Floats
    """For every word of the vocabulary, the length of its bar."""
    shown: Indices
    """From the top of the chart to its foot."""
    is_clear: dict[int, bool]
    """For each shown word, whether its difference is more than luck. It is empty if the method makes no test."""

    @property
    def first_word(self) -> int | None:
        """The word whose texts are shown until the user picks one: a clear one, if there is any."""
        words = list(self.is_clear) or self.shown.tolist()
        clear_words = [word for word in words if self.is_clear.get(word)]
        return next(iter(clear_words or words), None)


@cached
def tallied(
    corpus: Corpus, rows: Indices, recipe: Recipe, first: Indices, second: Indices, progress: Progress
) -> Tally:
    """Learn a vocabulary from all `rows`, and count each of its words in the two groups."""
    if not (len(first) and len(second)):
        raise UserError("One of the two groups has no rows of its own.", "Choose other groups.")
    return tally(Vocabulary.learn(recipe, corpus, rows, progress), corpus, (first, second), progress)


def study(w: Workspace, progress: Progress) -> ExplorePanel:
    """Show the words that separate the two groups, as a chart or a table, beside the texts of one word."""
    problem = tables.problem_of(w, progress)
    choices = Choices()
    sides = sides_of(w, progress, choices)
    try:
        corpus = one_text.corpus(w, progress)
        counts = tallied(
            corpus, problem.rows, shared.vocabulary_options(w), sides[0].rows, sides[1].rows, progress
        )
    except UserError as error:
        offer = shared.offer(w, "hotels")
        return ExplorePanel(
            Claim("No words can be compared yet.", False), warning=str(error), offer=offer, choices=choices
        )

    method = w.explore.contrast.method
    as_table = w.looking.explore.as_table
    per_side = WORDS_IN_TABLE if as_table else WORDS_IN_CHART
    if method == "frequency":
        ranking = _by_frequency(counts, 2 * per_side)
    else:
        of_target = choices.in_use(COLUMN) == w.roles.target
        ranking = _by_difference(counts, sides, method == "tfidf", per_side, of_target)

    selected = w.looking.explore.word.strip()[:LONGEST_SEARCH]
    if not selected and ranking.first_word is not None:
        selected = counts.words.names[ranking.first_word]
    texts, context = _context(w, selected, sides, counts.words.tokeniser, progress)
    figure = _table(counts, sides, ranking, selected) if as_table else _chart(counts, ranking, selected)
    return ExplorePanel(
        ranking.headline,
        ((figure, context),),
        one_text.note(w) + shared.noted(problem, *_notes(w, sides, ranking)),
        widths=((2, 1) if as_table else (3, 2),),
        choices=choices,
        texts=texts,
    )


def _by_frequency(counts: Tally, most: int) -> Ranking:
    """Rank the words by their uses in both groups together."""
    uses = counts.uses.sum(axis=0)
    shown = largest(uses, min(most, np.count_nonzero(uses)))
    if len(shown):
        word = wording.quoted(counts.words.names[shown[0]])
        sentence = f"The most common word is {word}, used {wording.counted(int(uses[shown[0]]), 'time')}."
    else:
        sentence = "These two groups use none of the words that are kept."
    return Ranking(
        Claim(sentence, False), "The most common words of the two groups", "Times used", uses, shown, {}
    )


def _by_difference(
    counts: Tally, sides: tuple[Side, Side], by_tfidf: bool, per_side: int, of_target: bool
) -> Ranking:
    """Rank the words by log-odds or by summed TF-IDF. The first group's strongest is at the top of the chart."""
    of_first = counts.strongest(by_tfidf, 1, per_side)
    of_second = counts.strongest(by_tfidf, -1, per_side)
    return Ranking(
        _headline(counts, sides, (of_first, of_second), of_target),
        title=f"← {sides[1].name}   |   {sides[0].name} →",
        axis="Difference in summed TF-IDF per 100 texts" if by_tfidf else "Log-odds",
        scores=counts.tfidf_gap if by_tfidf else counts.log_odds,
        shown=np.array([*of_first, *reversed(of_second)], np.intp),
        is_clear=of_first | of_second,
    )


def _headline(
    counts: Tally, sides: tuple[Side, Side], strongest: tuple[dict[int, bool], ...], of_target: bool
) -> Claim:
    """Name up to two words of each group that are more than luck.

    That claims an effect only if the groups are those `of_target`, and not those of another column.
    """
    sentences = []
    for side, words in zip(sides, strongest, strict=True):
        names = [wording.quoted(counts.words.names[word]) for word, is_clear in words.items() if is_clear]
        if len(names) == 1:
            sentences.append(f"{names[0]} is more common {side.where}.")
        elif names:
            sentences.append(f"{names[0]} and {names[1]} are more common {side.where}.")
    if not sentences:
        return Claim("No word clearly separates the two groups. The differences could be luck.", False)
    return Claim(" ".join(sentences), of_target)


def _chart(counts: Tally, ranking: Ranking, selected: str) -> Bars:
    """Return a bar for each shown word. A difference that could be luck is grey."""
    bars = []
    for word in ranking.shown:
        name = counts.words.names[word]
        score = ranking.scores[word]
        if word in ranking.is_clear:
            direction = int(np.sign(score)) if ranking.is_clear[word] else 0
            bars.append(Bar(name, score, wording.number(score, 1, True), shared.TONES[direction], key=name))
        else:
            bars.append(Bar(name, score, wording.number(score, 0), "honest", key=name))
    return Bars(ranking.title, ranking.axis, tuple(bars), selected, id="words")


def _table(counts: Tally, sides: tuple[Side, Side], ranking: Ranking, selected: str) -> Grid:
    """Return each shown word's uses and summed TF-IDF in each group, and its log-odds."""
    headers = ["word", "uses_a", "uses_b", "tf_idf_a", "tf_idf_b", "log_odds"]
    if ranking.is_clear:
        headers.append("more_than_luck")
    names = counts.words.names[ranking.shown]
    rows = []
    for word, name in zip(ranking.shown, names, strict=True):
        cells = [
            name,
            *(wording.whole(uses) for uses in counts.uses[:, word]),
            *(wording.number(total, 1) for total in counts.tfidf[:, word]),
            wording.number(counts.log_odds[word], 2, True),
        ]
        if ranking.is_clear:
            cells.append("yes" if ranking.is_clear[word] else "no")
        rows.append(tuple(cells))
    title = f"Totals for A ({sides[0].name}) and B ({sides[1].name})"
    return Grid(
        title,
        trs(*headers),
        rows,
        frozenset(range(1, 6)),
        wide=0,
        keys=list(names),
        selected=selected,
        id="totals",
    )


def _notes(w: Workspace, sides: tuple[Side, Side], ranking: Ranking) -> list[str]:
    """Say how large the two groups are, and how to read the figure."""
    first, second = sides
    first_texts = f"{wording.counted(len(first.rows), 'text')} {first.where}"
    if second.name == OTHERS:
        notes = [f"This compares {first_texts} with {len(second.rows):,} others."]
    else:
        notes = [f"This compares {first_texts} with {len(second.rows):,} texts {second.where}."]
    if w.explore.contrast.method not in ("frequency", "tfidf"):
        notes.append("Log-odds of 0.7 mean “2 times as often”, and 2.3 means “10 times as often”.")
    if not w.looking.explore.as_table and not all(ranking.is_clear.values()):
        notes.append("A grey bar could be luck.")
    return notes


def _context(
    w: Workspace, typed: str, sides: tuple[Side, Side], tokeniser: Tokeniser, progress: Progress
) -> tuple[Evidence | None, Passages]:
    """Return all texts with the typed word, and a few of them with the word highlighted.

    A word of the chart or of the texts is matched whole. Anything else matches the start of a word or phrase.
    """
    if not typed:
        return None, Passages("Type a word to see the texts that use it", (), id="context")
    rows = tables.problem_of(w, progress).rows
    corpus = one_text.corpus(w, progress)
    word = " ".join(text.lower(text.plain(typed)).split())
    title = f"Texts with {wording.quoted(word)}"
    flag = Flag(word, word)
    whole_word_tokeniser = _tokeniser_with(word, corpus, tokeniser, progress)
    if whole_word_tokeniser:
        texts = Evidence(title, rows, word, whole_word_tokeniser, column=shown_text(w))
        rows_with_word = counts_of(corpus, whole_word_tokeniser, progress).holding(word, rows)
    else:
        texts = Evidence(title, rows, flag=flag, column=shown_text(w))
        rows_with_word = rows[flagged(flag, corpus, progress)[rows]]
    if not len(rows_with_word):
        return None, Passages(f"No text has {wording.quoted(word)}", (), id="context")

    in_sides = [np.intersect1d(rows_with_word, side.rows) for side in sides]
    shares = [len(found) / len(side.rows) for found, side in zip(in_sides, sides, strict=True)]
    # The group that uses the word more comes first, and the rows of neither group fill what is left.
    groups = [Side(sides[index].name, in_sides[index]) for index in np.argsort(shares)[::-1]]
    groups.append(Side("neither group", np.setdiff1d(rows_with_word, np.concatenate(in_sides))))
    passages: list[Passage] = []
    for group in groups:
        for row in sampled(group.rows, TEXTS_IN_CONTEXT // 2):
            progress("Finding texts", 0)
            passage = corpus.at(row)
            if whole_word_tokeniser:
                highlights = evidence.highlights_of_word(word, whole_word_tokeniser, passage)
            else:
                highlights = evidence.highlights_of_flag(Matcher(flag), passage)
            passages.append(evidence.excerpt(group.name, passage, highlights, 150))
    return texts, Passages(
        f"{title}: {wording.percent(shares[0])} {sides[0].where}, and {wording.percent(shares[1])} {sides[1].where}",
        tuple(passages[:TEXTS_IN_CONTEXT]),
        id="context",
    )


def _tokeniser_with(word: str, corpus: Corpus, tokeniser: Tokeniser, progress: Progress) -> Tokeniser | None:
    """Return the chart's tokeniser if it finds this word in the texts, or else the plain one if that does."""
    for candidate in (tokeniser, tokeniser.plain):
        if word in counts_of(corpus, candidate, progress).index:
            return candidate
    return None
