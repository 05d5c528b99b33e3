"""Phrases that many texts repeat: a status line, a tag, a dateline, or a few words of one source.

`runs.py` finds the repeated runs of tokens. Here, runs that replace each other or come together form a *family*, and
each family is one candidate.

Every honest text has words that predict its target, as "wheat" does for a story about grain. So a plain word or two in
the middle of a text is proposed only if such words give almost the whole target, or much that no other word gives.

A candidate's *trait* is the suspect as a categorical variable: a code for each row of the sample, and 0 for a row
without it. The candidate is judged by how well those codes predict the target.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from cycleswap_gui.engine.leakage.candidate import Candidate, phrase_trait_names
from cycleswap_gui.engine.leakage.measure import PURE, STRONG_SHARE
from cycleswap_gui.engine.leakage.patterns import WORDS, shown
from cycleswap_gui.engine.leakage.quick_fits import agrees_with_other_words, explained_by, predicted_by_words
from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.leakage.searches.runs import NEARLY_ALL, Run, continuations, find_seeds, grow_seeds
from cycleswap_gui.engine.leakage.tokens import TOKEN, Stream
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

PURE_RUN = 0.8
"""The purity that a run needs in the middle of a text, where authors repeat each other too."""
LEAST_SHARE_BY_WORDS = 0.25
"""A run's words, wherever they stand, must explain this share of what the run does in its own place.

A sign-off is the last word only where nothing was added after it. Then its place predicts the target, and not its words.
"""
PLAIN_WORDS_ALONE = 0.8
"""What plain words must explain together. Pure words of a real topic, such as "wheat" and "corn", reach 0.7."""
COMMON_WORDS = 0.2
PLAIN_WORDS_BEYOND = 0.3
"""Or they are in COMMON_WORDS of the texts, and explain this much of what the other words leave. Opinions reach 0.2."""
TEMPLATED = 0.4
"""If more of a column's trigrams than this are common ones, its texts are made of fixed lines anyway.

There, only a last line can be a leak. Another line is proposed as a question if it is strong, or if it comes first and
has information that the rest of the text lacks.
"""
MOST_CANDIDATES = 4


def _trait(runs: list[Run], stream: Stream) -> Indices:
    """Return, for each text, the number (from 1) of the first of these runs that it has, or 0 if it has none."""
    trait = np.zeros(stream.size, np.intp)
    for number, run in reversed(list(enumerate(runs, 1))):
        trait[run.texts(stream)] = number
    return trait


def _has_its_words(run: Run, stream: Stream) -> Indices:
    """Return 1 for each text that has the run's words in any place and any letter case, and 0 for the others.

    Letter case alone is a matter of the format, which another search checks.
    """
    trait = _trait([run], stream)
    lowered = stream.shapes.lower
    first_occurrence = lowered.ids[run.bounds[:-1, 0]].tolist()
    trait[lowered.texts_with(first_occurrence)] = 1
    return trait


def _share(runs: list[Run], stream: Stream, y: Floats) -> float:
    """Return how much of `y` (R²) is explained by which of these runs a text has. `y` has a row for each text."""
    return explained_by(_trait(runs, stream), y)


def _purity(run: Run, stream: Stream, indicators: Floats) -> float:
    """Return the R² for the target's 0-or-1 `indicators` in the texts that have the run: 1 if they all agree."""
    trait = _has_its_words(run, stream) if run.is_plain(stream) else _trait([run], stream)
    return explained_by(trait, indicators, trait > 0)


def _suspicious_runs(sample: Sample, runs: list[Run], stream: Stream, progress: Progress) -> dict[Run, float]:
    """Return the runs that start or end their texts, or are nearly pure, each with its R² for the residuals."""
    residuals = sample.residuals(progress)
    shares = {}
    for run in runs:
        share = _share([run], stream, residuals)
        share_by_words = explained_by(_has_its_words(run, stream), residuals)
        if share > 0 and share_by_words < LEAST_SHARE_BY_WORDS * share:
            continue  # only its place or its letter case predicts the target
        if run.place(stream) != "anywhere" or _purity(run, stream, sample.indicators(residuals)) >= PURE_RUN:
            shares[run] = share
    return shares


def _belongs_to(run: Run, family: list[Run], stream: Stream, leader_is_strong: bool) -> bool:
    """Return whether a run has the same cause as a family of runs, whose first member is its leader.

    It has if it is more than plain words, and comes in the same texts as one member. Otherwise it must have the leader's
    form: the same place, and plain or not. Beside a leader that is strong alone, a phrase must also replace the members,
    that is, stand in the texts that have none of them.
    """
    texts = run.texts(stream)
    is_plain = run.is_plain(stream)
    if not is_plain:
        for member in family:
            shared_texts = np.intersect1d(texts, member.texts(stream)).size
            if shared_texts / max(len(texts), member.occurrences) >= NEARLY_ALL:
                return True
    leader = family[0]
    if run.place(stream) != leader.place(stream) or is_plain != leader.is_plain(stream):
        return False
    if is_plain or not leader_is_strong:
        return True
    return bool(np.mean(_trait(family, stream)[texts] > 0) <= 1 - NEARLY_ALL)


def _neutral_variants(family: list[Run], stream: Stream) -> list[Run]:
    """Return the lines in other texts that open like the family's first run and stand in its place.

    "SOLD." predicts nothing beside "SOLD at once.", so no seed finds it. The fix must remove it too.
    """
    leader = family[0]
    place = leader.place(stream)
    if place == "anywhere":
        return []
    ids = stream.shapes.ids
    is_first_token = ids == ids[leader.bounds[0, 0]]
    is_in_another_text = (_trait(family, stream) == 0)[stream.owners]
    opening = Run.at(leader.parts[:1], np.flatnonzero(is_first_token & is_in_another_text))
    return list(continuations(opening, stream, place))


def _families(shares: dict[Run, float], stream: Stream) -> Iterator[list[Run]]:
    """Yield groups of runs that have one cause. The strongest run that is left, by `shares`, leads each group."""
    remaining = sorted(shares, key=lambda run: -shares[run])
    while remaining:
        leader, *others = remaining
        family = [leader]
        for run in others:
            if _belongs_to(run, family, stream, leader_is_strong=shares[leader] >= STRONG_SHARE):
                family.append(run)
        remaining = [run for run in others if run not in family]
        yield family + _neutral_variants(family, stream)


def _as_phrase(run: Run, stream: Stream, texts: list[str]) -> Phrase:
    """Return a run as a phrase that a fix can save, spelled and spaced as in the first of the `texts` that has it.

    A gap, and a number that differs between the occurrences, stay placeholders.
    """
    owner = stream.owners[run.bounds[0, 0]]
    text = texts[owner]
    token_spans = [match.span() for match in TOKEN.finditer(text)]
    first_token = np.searchsorted(stream.owners, owner) + 1  # after the text's opening edge
    bounds = run.bounds[:, 0] - first_token
    words = ""
    for n, part in enumerate(run.parts):
        start = token_spans[bounds[n]][0]
        end = token_spans[bounds[n + 1] - 1][1]
        if n > 0 and start > token_spans[bounds[n] - 1][1]:
            words += " "
        varies = part == WORDS or np.ptp(stream.ids[run.bounds[n]]) > 0
        words += part if varies else text[start:end]
    if stream.is_edge[run.after].all():
        return Phrase(words, "end")
    if stream.is_edge[run.before].all():
        return Phrase(words, "start")
    return Phrase(words, "anywhere")


def _candidate(sample: Sample, column: Column, family: list[Run], stream: Stream) -> Candidate:
    """Describe a family of runs as a candidate leak, whose fix removes them from the column's texts."""
    texts = column.values[sample.rows].tolist()
    phrases = [_as_phrase(run, stream, texts) for run in family]
    evidence = tuple(dict.fromkeys(map(shown, phrases)))
    example = wording.quoted(evidence[0].removesuffix("."))
    if len(evidence) == 1:
        name = example
    elif family[0].is_plain(stream):
        name = f"words such as {example}"
    else:
        name = f"phrases such as {example}"

    trait = _trait(family, stream)
    share = wording.capital(wording.percent(np.count_nonzero(trait) / len(trait)))
    sentences = {
        "start": f"{share} of the texts in “{column.title}” start with {name}.",
        "end": f"{share} of the texts in “{column.title}” end with {name}.",
        "anywhere": f"{share} of the texts in “{column.title}” contain {name}.",
    }
    return Candidate(
        kind="phrase",
        column=column.name,
        evidence=evidence,
        name=name,
        sentence=sentences[family[0].place(stream)],
        sample=sample,
        trait=trait,
        fix=Fix("strip", column.name, tuple(dict.fromkeys(phrases))),
        trait_names=phrase_trait_names([shown(phrase) for phrase in phrases]),
    )


def _are_unusual_words(
    family: list[Run], stream: Stream, sample: Sample, residuals: Floats, left_by_other_words: Floats
) -> bool:
    """Return whether some plain words explain more than the words of an honest topic or opinion ever do.

    Either the pure ones among them explain almost all the residuals, or the words are common and explain much of what
    the texts' other words leave. Both arrays have shape (n_texts, n_outputs).
    """
    pure_runs = [run for run in family if _purity(run, stream, sample.indicators(residuals)) >= PURE]
    if _share(pure_runs, stream, residuals) >= PLAIN_WORDS_ALONE:
        return True
    are_common = np.mean(_trait(family, stream) > 0) >= COMMON_WORDS
    return bool(are_common and _share(family, stream, left_by_other_words) >= PLAIN_WORDS_BEYOND)


def _unless_ordinary(
    sample: Sample, column: Column, family: list[Run], starts_a_common_trigram: Mask, progress: Progress
) -> Candidate | None:
    """Return a family of runs as a candidate leak, or None if honest texts would have such words too.

    `starts_a_common_trigram` has an entry for each token of the column, and shows how templated its texts are.
    """
    stream = sample.stream(column, progress)
    residuals = sample.residuals(progress)
    leader = family[0]
    is_plain = leader.is_plain(stream)
    if is_plain and _share(family, stream, residuals) < PLAIN_WORDS_BEYOND:
        return None
    is_other_word = stream.is_word.copy()
    is_other_word[np.concatenate([run.tokens() for run in family])] = False
    by_other_words = predicted_by_words(stream, is_other_word, residuals, progress)
    if is_plain and not _are_unusual_words(family, stream, sample, residuals, residuals - by_other_words):
        return None

    place = leader.place(stream)
    has_fixed_lines = starts_a_common_trigram[is_other_word].sum() > TEMPLATED * is_other_word.sum()
    is_one_of_the_fixed_lines = has_fixed_lines and place != "end"
    if is_one_of_the_fixed_lines and _share(family, stream, sample.y) < STRONG_SHARE:
        trait = _trait(family, stream)
        if place == "anywhere" or agrees_with_other_words(trait, residuals, by_other_words):
            return None
    looks_ordinary = is_plain or is_one_of_the_fixed_lines or leader.is_often_a_whole_text(stream)
    candidate = _candidate(sample, column, family, stream)
    return replace(candidate, stands_apart=not looks_ordinary, predicted_by_other_words=by_other_words)


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """Search one text column for repeated phrases that reveal the target, such as "SOLD within a day".

    N-grams that follow the target are grown into whole phrases. Those that start or end their texts, or nearly always go
    with one side of the target, are grouped by their cause. Groups that look like ordinary writing are dropped.

    Parameters
    ----------
    sample : Sample
        The training rows to read.
    column : Column
        The texts.

    Yields
    ------
    Candidate
        At most four, the strongest first. Each one's fix removes its phrases.
    """
    stream = sample.stream(column, progress)
    residuals = sample.residuals(progress)
    indicators = sample.indicators_with_tails(residuals)
    seeds, starts_a_common_trigram = find_seeds(stream, residuals, indicators, progress)
    shares = _suspicious_runs(sample, grow_seeds(seeds, stream, progress), stream, progress)
    for family in islice(_families(shares, stream), MOST_CANDIDATES):
        candidate = _unless_ordinary(sample, column, family, starts_a_common_trigram, progress)
        if candidate:
            yield candidate
