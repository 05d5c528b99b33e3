"""Topics: what the texts are about, and how the target differs between topics."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import distinct_places, largest
from cycleswap_gui.engine.features.topics import Topics
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import Tokeniser, Vocabulary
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
TOP_WORDS = 8
KEY_WORDS = 3
TYPICAL = 6
NO_SUBJECT = "no, not, never, don, didn, doesn, wasn, isn, couldn, did, nothing, said, 000"
"""Frequent tokens that the stop words keep, but that are about nothing."""
NO_CHINESE_SUBJECT = "不, 没, 没有, 不是, 不会, 不能, 说, 沒, 沒有, 不會, 說"


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicsPanel(ExplorePanel):
    key: str = ""
    """What the selected topic's name is kept under."""
    unnamed: str = ""
    recipe: Recipe = Recipe()  # noqa: RUF009 (frozen)
    """The word options that found these topics."""


@dataclass(frozen=True, eq=False)
class Topic:
    key: str
    words: list[str]
    rows: Indices
    """The rows in which it is dominant, the most typical first."""


def recipe_of(w: Workspace) -> Recipe:
    recipe = shared.vocabulary_options(w)
    chinese = recipe.chinese_words and one_text.corpus(w, silent).has_chinese()
    own = [recipe.own_stop_words.strip(), *[NO_SUBJECT, NO_CHINESE_SUBJECT * chinese] * recipe.stop_words]
    return replace(recipe, topics=w.explore.topics, own_stop_words=", ".join(filter(None, own)))


@cached
def topics_of(corpus: Corpus, rows: Indices, recipe: Recipe, progress: Progress) -> list[Topic]:
    sample = sampled(rows, MOST_FITTED)
    words = Vocabulary.learn(recipe, corpus, sample, progress)
    found = Topics.fit(recipe.topics, words, words.tfidf(corpus, sample, False, progress), progress)
    parts = chunks(len(rows), 2_000, "Sorting texts into topics", progress)
    weights = (
        [found.weights]
        if len(sample) == len(rows)
        else (found.model.transform(words.tfidf(corpus, rows[part], False, progress)) for part in parts)
    )
    dominant, heaviest = np.hstack([[each.argmax(axis=1), each.max(axis=1)] for each in weights])
    order = largest(heaviest, np.count_nonzero(heaviest))
    listed: list[Topic] = []
    for n in range(recipe.topics):
        top = [word for word, _ in found.top(n, TOP_WORDS)]
        key = ", ".join(sorted(top[:KEY_WORDS]))
        key += f" ({n + 1})" * any(key == each.key for each in listed)
        listed.append(Topic(key, top, rows[order[dominant[order] == n]]))
    return listed


def study(w: Workspace, progress: Progress) -> TopicsPanel:
    problem, choices, noun = tables.problem_of(w, progress), Choices(), tables.noun(w)
    try:
        found = topics_of(one_text.corpus(w, progress), problem.rows, recipe_of(w), progress)
    except UserError as error:
        return TopicsPanel(
            Claim("No topics can be found yet.", False), warning=str(error), offer=shared.offer(w, "hotels")
        )
    response, typed = Response.of(w, problem, choices), dict(w.explore.topic_names)
    unnamed = [", ".join(topic.words[:2]) or "(empty)" for topic in found]
    names = [typed.get(topic.key, "").strip() or name for topic, name in zip(found, unnamed, strict=True)]
    averages = [response.average(topic.rows) for topic in found]
    leanings = response.leanings([topic.rows for topic in found])
    order = [int(n) for n in np.argsort([-each.value for each in averages], kind="stable")]
    index = w.looking.explore.topic if w.looking.explore.topic in order else order[0]
    proofs = [
        Evidence(
            f"Texts about {wording.quoted(name)}, the most typical first", topic.rows, column=shown_text(w)
        )
        for name, topic in zip(names, found, strict=True)
    ]
    bars = Bars(
        f"{wording.capital(response.title)} by main topic",
        response.axis,
        tuple(response.bar(names[n], averages[n], leanings[n], n) for n in order),
        index,
        id="gaps",
    )
    grid = Grid(
        "",
        trs("top_words_of_each_topic", "texts"),
        [(", ".join(found[n].words), wording.percent(averages[n].count / len(problem.rows))) for n in order],
        frozenset({1}),
        wide=0,
        keys=order,
        evidence=[proofs[n] for n in order],
        selected=index,
        id="words",
    )
    loose = len(problem.rows) - sum(each.count for each in averages)
    note = one_text.note(w) + shared.noted(
        problem,
        "NMF groups words that often appear together. It never sees the target.",
        *response.notes(averages),
        f"The topics were found in a sample of {MOST_FITTED:,} {noun}." * (len(problem.rows) > MOST_FITTED),
        f"{wording.counted(loose, 'text has', 'texts have')} no topic." * (loose > 0),
    )
    return TopicsPanel(
        _headline(response, [(names[n], averages[n].value, leanings[n]) for n in order]),
        ((bars, grid), (_typical(w, found[index], names[index], progress),)),
        note,
        (5, 3),
        choices=choices,
        texts=proofs[index],
        key=found[index].key,
        unnamed=unnamed[index],
        recipe=recipe_of(w),
    )


def _headline(response: Response, ranked: list[tuple[str, float, int]]) -> Claim:
    """Names the highest and the lowest of the topics that differ by more than luck."""
    parts = []
    for side, way in ((1, "high"), (-1, "low")):
        if clear := [(name, value) for name, value, leaning in ranked[::side] if leaning == side]:
            parts.append(f"{way} for {wording.quoted(clear[0][0])} ({response.show(clear[0][1], unit=True)})")
    if not parts:
        return Claim(
            f"The {response.title} does not clearly differ between these {len(ranked)} topics.", False
        )
    return Claim(f"Among {len(ranked)} topics, the {response.title} is clearly {' and '.join(parts)}.", True)


def _typical(w: Workspace, topic: Topic, name: str, progress: Progress) -> Passages:
    problem = tables.problem_of(w, progress)
    corpus, tokeniser = one_text.corpus(w, progress), Tokeniser.of(recipe_of(w))
    distinct = np.sort(distinct_places(corpus.of_row[topic.rows]))
    wanted, passages = {part for word in topic.words for part in word.split(" ")}, []
    for row in topic.rows[distinct[:TYPICAL]]:
        passage = corpus.at(row)[:5_000]
        marks: evidence.Marks = [
            (start, end, "accent") for word, start, end in tokeniser.placed(passage) if word in wanted
        ]
        passages.append(evidence.excerpt(tables.target_text(w, problem, row), passage, marks, 220))
    return Passages(f"Typical texts of {wording.quoted(name)}", tuple(passages), id="texts")
