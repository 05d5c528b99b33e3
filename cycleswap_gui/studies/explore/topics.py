"""Topics: what the texts are about, and how the target differs between topics."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import distinct_places, largest
from cycleswap_gui.engine.explore.groups import Average
from cycleswap_gui.engine.features.topics import Topics
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import Tokeniser, Vocabulary
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Indices, sampled
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Claim, Evidence, Grid, Passages, trs, wording
from cycleswap_gui.progress import Progress, chunks, silent
from cycleswap_gui.studies import evidence, one_text, tables
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.response import Response
from cycleswap_gui.studies.explore.shared import Choices, ExplorePanel
from cycleswap_gui.workspace import Recipe, Workspace, shown_text

MOST_FITTED = 20_000
"""NMF is fitted on a sample of at most this many rows. All rows are then sorted into its topics."""
TOP_WORDS = 8
"""How many words of each topic are listed."""
KEY_WORDS = 3
"""A name that the user gives stays with its topic until these top words change."""
TYPICAL_TEXTS = 6
SEARCHED_CHARACTERS = 5_000
"""A topic's words are looked for only in this much of a typical text."""
NO_SUBJECT = "no, not, never, don, didn, doesn, wasn, isn, couldn, did, nothing, said, 000"
"""Frequent tokens that the stop words keep, but that are about nothing."""
NO_CHINESE_SUBJECT = "不, 没, 没有, 不是, 不会, 不能, 说, 沒, 沒有, 不會, 說"


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicsPanel(ExplorePanel):
    """The result, with what the view needs to rename the selected topic and to send the topics to Features."""

    key: str = ""
    """What the selected topic's name is kept under."""
    unnamed: str = ""
    """What the selected topic is called until the user names it."""
    recipe: Recipe = Recipe()  # noqa: RUF009 (frozen)
    """The word options that found these topics."""


@dataclass(frozen=True, eq=False)
class Topic:
    """One topic that NMF found."""

    key: str
    """Its top words in alphabetical order. The user's name for it is kept under this key."""
    words: list[str]
    rows: Indices
    """The rows in which it is dominant, the most typical first."""

    @property
    def default_name(self) -> str:
        return ", ".join(self.words[:2]) or "(empty)"


@dataclass(frozen=True, eq=False)
class Summary:
    """A topic as the view shows it: its name, and the target's average in its texts."""

    index: int
    topic: Topic
    name: str
    average: Average
    direction: int
    """+1 or −1 if the average is high or low by more than luck, and else 0."""
    evidence: Evidence


def recipe_of(w: Workspace) -> Recipe:
    """Return the options that topics are found with. With stop words on, tokens without a subject go too."""
    recipe = shared.vocabulary_options(w)
    left_out = [recipe.own_stop_words.strip()]
    if recipe.stop_words:
        left_out.append(NO_SUBJECT)
        if recipe.chinese_words and one_text.corpus(w, silent).has_chinese():
            left_out.append(NO_CHINESE_SUBJECT)
    return replace(recipe, topics=w.explore.topics, own_stop_words=", ".join(filter(None, left_out)))


@cached
def topics_of(corpus: Corpus, rows: Indices, recipe: Recipe, progress: Progress) -> list[Topic]:
    """Fit scikit-learn's NMF on the TF-IDF of these rows, and give each row to the topic with its largest weight.

    A row whose weights are all 0, such as a blank text, gets no topic.
    """
    sample = sampled(rows, MOST_FITTED)
    vocabulary = Vocabulary.learn(recipe, corpus, sample, progress)
    fitted = Topics.fit(
        recipe.topics, vocabulary, vocabulary.tfidf(corpus, sample, False, progress), progress
    )
    if len(sample) == len(rows):
        weights = fitted.weights
    else:
        weights = np.vstack(
            [
                fitted.model.transform(vocabulary.tfidf(corpus, rows[part], False, progress))
                for part in chunks(len(rows), 2_000, "Sorting texts into topics", progress)
            ]
        )
    main_topic = weights.argmax(axis=1)
    main_weight = weights.max(axis=1)
    by_weight = largest(main_weight, np.count_nonzero(main_weight))

    topics: list[Topic] = []
    for index in range(recipe.topics):
        words = [word for word, _ in fitted.top(index, TOP_WORDS)]
        key = ", ".join(sorted(words[:KEY_WORDS]))
        if any(key == earlier.key for earlier in topics):
            key = f"{key} ({index + 1})"
        topics.append(Topic(key, words, rows[by_weight[main_topic[by_weight] == index]]))
    return topics


def study(w: Workspace, progress: Progress) -> TopicsPanel:
    """Show the target's average in each topic, each topic's words, and typical texts of the selected one."""
    problem = tables.problem_of(w, progress)
    try:
        topics = topics_of(one_text.corpus(w, progress), problem.rows, recipe_of(w), progress)
    except UserError as error:
        return TopicsPanel(
            Claim("No topics can be found yet.", False), warning=str(error), offer=shared.offer(w, "hotels")
        )
    choices = Choices()
    response = Response.of(w, problem, choices)
    ranked = _summaries(w, topics, response)
    selected = next((summary for summary in ranked if summary.index == w.looking.explore.topic), ranked[0])
    bars = Bars(
        f"{wording.capital(response.title)} by main topic",
        response.axis,
        tuple(
            response.bar(summary.name, summary.average, summary.direction, summary.index)
            for summary in ranked
        ),
        selected.index,
        id="gaps",
    )
    return TopicsPanel(
        _headline(response, ranked, tables.noun(w)),
        ((bars, _top_words(ranked, selected, len(problem.rows))), (_typical_texts(w, selected, progress),)),
        _note(w, problem, response, ranked),
        (5, 3),
        choices=choices,
        texts=selected.evidence,
        key=selected.topic.key,
        unnamed=selected.topic.default_name,
        recipe=recipe_of(w),
    )


def _summaries(w: Workspace, topics: list[Topic], response: Response) -> list[Summary]:
    """Name each topic and average the target in it. The highest average comes first, and an empty topic last."""
    typed_names = dict(w.explore.topic_names)
    directions = response.directions([topic.rows for topic in topics])
    summaries = []
    for index, topic in enumerate(topics):
        name = typed_names.get(topic.key, "").strip() or topic.default_name
        title = f"Texts about {wording.quoted(name)}, the most typical first"
        texts = Evidence(title, topic.rows, column=shown_text(w))
        summaries.append(Summary(index, topic, name, response.average(topic.rows), directions[index], texts))
    order = largest(np.array([summary.average.value for summary in summaries]))
    return [summaries[index] for index in order]


def _headline(response: Response, ranked: list[Summary], noun: str) -> Claim:
    """Name the highest and the lowest of the topics that differ by more than luck."""

    def with_value(summary: Summary) -> str:
        return f"{wording.quoted(summary.name)} ({response.show(summary.average.value, unit=True)})"

    high = [with_value(summary) for summary in ranked if summary.direction > 0]
    low = [with_value(summary) for summary in ranked if summary.direction < 0]
    count = len(ranked)
    title = response.title
    if high and low:
        return Claim(
            f"Among {count} topics, the {title} is clearly high for {high[0]} and low for {low[-1]}.", True
        )
    if high:
        return Claim(f"Among {count} topics, the {title} is clearly high for {high[0]}.", True)
    if low:
        return Claim(f"Among {count} topics, the {title} is clearly low for {low[-1]}.", True)

    # A bar's own interval can exclude 0 although the stricter test fails. The sentence must not deny what is drawn.
    furthest = max(ranked, key=lambda summary: _distance_from(response.overall, summary.average))
    if _distance_from(response.overall, furthest.average) > 0:
        way = "higher" if furthest.average.value > response.overall else "lower"
        overall = response.show(response.overall, unit=True)
        return Claim(
            f"The {title} is {way} for {with_value(furthest)} than for all {noun} ({overall}). "
            f"But a stricter test, which compares all {count} topics, says that this could be luck.",
            False,
        )
    return Claim(f"The {title} does not clearly differ between these {count} topics.", False)


def _distance_from(value: float, average: Average) -> float:
    """Return how far the value is outside the average's interval: 0 if it is inside, or if there is no interval."""
    if np.isnan(average.low):
        return 0.0
    return max(average.low - value, value - average.high, 0.0)


def _top_words(ranked: list[Summary], selected: Summary, row_count: int) -> Grid:
    """Return the table of each topic's top words, and its share of the texts."""
    return Grid(
        "",
        trs("top_words_of_each_topic", "texts"),
        [
            (", ".join(summary.topic.words), wording.percent(summary.average.count / row_count))
            for summary in ranked
        ],
        frozenset({1}),
        wide=0,
        keys=[summary.index for summary in ranked],
        evidence=[summary.evidence for summary in ranked],
        selected=selected.index,
        id="words",
    )


def _typical_texts(w: Workspace, summary: Summary, progress: Progress) -> Passages:
    """Return the texts with the largest weights for a topic, with its top words highlighted. Copies count once."""
    problem = tables.problem_of(w, progress)
    corpus = one_text.corpus(w, progress)
    tokeniser = Tokeniser.of(recipe_of(w))
    rows = summary.topic.rows
    first_copies = np.sort(distinct_places(corpus.of_row[rows]))
    top_words = {word for word_or_pair in summary.topic.words for word in word_or_pair.split(" ")}

    passages = []
    for row in rows[first_copies[:TYPICAL_TEXTS]]:
        text = corpus.at(row)[:SEARCHED_CHARACTERS]
        highlights: evidence.Highlights = [
            (start, end, "accent") for word, start, end in tokeniser.placed(text) if word in top_words
        ]
        passages.append(evidence.excerpt(tables.target_text(w, problem, row), text, highlights, 220))
    return Passages(f"Typical texts of {wording.quoted(summary.name)}", tuple(passages), id="texts")


def _note(w: Workspace, problem: Problem, response: Response, ranked: list[Summary]) -> str:
    """Say what NMF does, how to read the bars, and which rows the topics do not come from."""
    averages = [summary.average for summary in ranked]
    notes = [
        "NMF groups words that often appear together. It never sees the target.",
        *response.notes(averages),
    ]
    if len(problem.rows) > MOST_FITTED:
        notes.append(f"The topics were found in a sample of {MOST_FITTED:,} {tables.noun(w)}.")
    without_topic = len(problem.rows) - sum(average.count for average in averages)
    if without_topic:
        notes.append(f"{wording.counted(without_topic, 'text has', 'texts have')} no topic.")
    return one_text.note(w) + shared.noted(problem, *notes)
