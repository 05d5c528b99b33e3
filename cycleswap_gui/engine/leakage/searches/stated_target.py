"""The target is written in the text: "$450", "1.2k", "Five Stars", the name of the row's class, or a number made from it.

A text has many numbers, so they are grouped by their *context*: the token before them, the two before them, or the one
after them. A context such as "asking #" leaks if its numbers are their rows' targets more often than by chance.

A candidate's *trait* is the suspect as a categorical variable: a code for each row of the sample, and 0 for a row
without it. The candidate is judged by how well those codes predict the target.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import stats

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.language.text import lower
from cycleswap_gui.engine.leakage.candidate import Candidate, phrase_trait_names
from cycleswap_gui.engine.leakage.measure import COMPARISONS
from cycleswap_gui.engine.leakage.patterns import SPELLED_NUMBERS, Finder, shown
from cycleswap_gui.engine.leakage.quick_fits import bands, explained_by
from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.leakage.tokens import NUMBER, TOKEN, Stream
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

DOING = "Looking for the target"
FEWEST_USES = 8
"""A context, or a class's name, must occur so often."""
MOST_CONTEXTS = 8
CONTEXT_OFFSETS = ((-1,), (1,), (-2, -1))
"""Where the tokens of a context stand, counted from the number."""
SCALES = (1, 1e3, 1e4, 1e6)
"""A text may count in thousands, as "1.2k" does, in 万 or in millions."""
ROUNDING = 0.03
"""A number that is within this share of the target is the target."""
MOST_RATING_VALUES = 25
"""A target with no more values than this, such as a rating, must be matched exactly."""
LEAST_MATCHING_SHARE = 0.3
"""The share of a context's numbers that must be the target, beyond chance. A price is not the only amount in an advert."""
FEWEST_OTHER_MATCHES = 3
OTHER_MATCHES_OVER_CHANCE = 1.5
"""Without the commonest matching number, FEWEST_OTHER_MATCHES must be left, and so many times what chance gives."""
LEAST_EXPLAINED = 0.6
"""Other numbers are proposed if they explain this much of the target in their rows. Rooms and sizes explain less."""
LEAST_SHARE_IN_OWN_CLASS = 0.8
"""A class's name is proposed if this share of the texts with it, beyond chance, are in that class."""
FILLED_STARS = ("★", "⭐")
EMPTY_STAR = "☆"
TEXTS_FOR_AN_EXAMPLE = 20


class _Context(NamedTuple):
    """A phrase such as "asking {number}", and the numbers that stand in it."""

    phrase: Phrase
    members: Indices
    """Places among all the numbers of the texts."""


class _Numbers(NamedTuple):
    """All the numbers in some texts, whether in digits or spelled out."""

    values: Floats
    texts: Indices
    """Which text each number is in."""
    contexts: list[_Context]


class _Matches(NamedTuple):
    """How some numbers compare with the targets. Each array has an entry for each number."""

    values: Floats
    is_own_target: Mask
    chance: Floats
    """The share of all rows whose target the number matches."""

    def among(self, places: Indices) -> "_Matches":
        """Return the same for only some of the numbers."""
        return _Matches(self.values[places], self.is_own_target[places], self.chance[places])

    def excess(self) -> float:
        """Return how many more of the numbers are their own row's target than by chance; 0 if that shows no leak.

        It shows none if the matches are few or could be luck, or if nearly all are the same number. A stated target
        changes from row to row, while the "one" of "no one" goes with low ratings and never changes.
        """
        matches = self.is_own_target.sum()
        excess = matches - self.chance.sum()
        standard_error = np.sqrt((self.chance * (1 - self.chance)).sum() + 1)
        by_luck = claims.margin(standard_error, np.inf, COMPARISONS)
        if matches < FEWEST_USES or excess < max(by_luck, LEAST_MATCHING_SHARE * (1 - self.chance).sum()):
            return 0.0
        is_other = self.values != stats.mode(self.values[self.is_own_target]).mode
        needed = max(FEWEST_OTHER_MATCHES, OTHER_MATCHES_OVER_CHANCE * self.chance[is_other].sum())
        return float(excess) if self.is_own_target[is_other].sum() >= needed else 0.0


def _context_phrase(words: str, come_first: bool) -> Phrase:
    """Return the phrase of a number with these words before or after it. A sign, as in "$5", gets no space."""
    if come_first:
        return Phrase(f"{words} {NUMBER}" if words[-1].isalnum() else words + NUMBER)
    return Phrase(f"{NUMBER} {words}" if words[0].isalnum() else NUMBER + words)


def _contexts(stream: Stream, places: Indices) -> Iterator[_Context]:
    """Yield the contexts that at least eight of the numbers at these places of the stream share, in any letter case.

    A comma, another number and the end of a sentence are no context.
    """
    ids = stream.lower.ids
    can_be_context = ~stream.is_stop & np.isnan(stream.values) & stream.per_token(lambda name: name != ",")
    for offsets in CONTEXT_OFFSETS:
        neighbours = places[:, None] + offsets
        # Each context becomes one number: its tokens' ids are the digits, in a base that is larger than any id.
        keys = ids[neighbours] @ len(ids) ** np.arange(len(offsets))
        keys = np.where(can_be_context[neighbours].all(axis=1), keys, -1)
        distinct, counts = np.unique(keys, return_counts=True)
        for key in distinct[(counts >= FEWEST_USES) & (distinct >= 0)]:
            members = np.flatnonzero(keys == key)
            words = " ".join(stream.names[token] for token in stream.ids[neighbours[members[0]]])
            yield _Context(_context_phrase(words, come_first=offsets[0] < 0), members)


def _numbers_in(stream: Stream) -> _Numbers:
    """Return every number in the texts, with words such as "five" among them, and their common contexts."""
    spelled = stream.lower.per_token(lambda name: SPELLED_NUMBERS.get(name, np.nan))
    values = np.fmax(stream.values, spelled)
    places = np.flatnonzero(~np.isnan(values))
    return _Numbers(values[places], stream.owners[places], list(_contexts(stream, places)))


def _matches_by_scale(values: Floats, texts: Indices, targets: Floats) -> Iterator[_Matches]:
    """Compare numbers with the targets: as they are and then, unless the target is a rating, in thousands and so on.

    `texts` says which text each of the `values` is in, and `targets` has an entry for each text.
    """
    is_rating = len(np.unique(targets)) <= MOST_RATING_VALUES
    scales = (1,) if is_rating else SCALES
    tolerance = 1e-9 if is_rating else ROUNDING  # a rating must match exactly, but for floating-point error
    own_targets = targets[texts]
    sorted_targets = np.sort(targets)
    for scale in scales:
        low = values * scale * (1 - tolerance)
        high = values * scale * (1 + tolerance)
        matching_rows = np.searchsorted(sorted_targets, high, "right") - np.searchsorted(sorted_targets, low)
        yield _Matches(values, (low <= own_targets) & (own_targets <= high), matching_rows / len(targets))


def _equal_to_target(numbers: _Numbers, targets: Floats) -> tuple[list[Phrase], Indices]:
    """Return up to eight contexts whose numbers are their text's target, and the texts in which that is so.

    The clearest context comes first, and each later one must still match among the numbers that are left. The context
    "any number at all" comes last, since its fix hides the most. `targets` has an entry for each text.
    """
    any_number = _Context(Phrase(NUMBER), np.arange(len(numbers.values)))
    options = []
    for matches in _matches_by_scale(numbers.values, numbers.texts, targets):
        for context in (*numbers.contexts, any_number):
            in_context = matches.among(context.members)
            excess = in_context.excess()
            if excess > 0:
                clarity = excess * in_context.is_own_target.mean()
                options.append((context, matches, clarity))
    options.sort(key=lambda option: (option[0] is any_number, -option[2]))

    phrases: list[Phrase] = []
    is_left = np.ones(len(numbers.values), bool)
    states_the_target = np.zeros(len(numbers.values), bool)
    for context, matches, _ in options:
        members = context.members[is_left[context.members]]
        if len(phrases) < MOST_CONTEXTS and matches.among(members).excess() > 0:
            phrases.append(context.phrase)
            is_left[members] = False
            states_the_target[members] = matches.is_own_target[members]
    return phrases, numbers.texts[states_the_target]


def _with_singulars(phrases: list[Phrase], stream: Stream) -> list[Phrase]:
    """Return the phrases, and for one such as "{number} Stars" also "{number} Star", "Stars" and "Star".

    Among masked "# Stars", a "# Star" would still show that the number was 1. So both words are hidden too.
    """
    added: list[Phrase] = []
    for phrase in phrases:
        plural = phrase.words.removeprefix(f"{NUMBER} ")
        singular = plural[:-1]
        if plural.isalpha() and plural[-1] in "sS" and singular.lower() in stream.lower.names:
            added += [Phrase(f"{NUMBER} {singular}"), Phrase(plural), Phrase(singular)]
    return phrases + added


def _drawn_stars(stream: Stream, targets: Floats) -> tuple[list[Phrase], Indices]:
    """Return the star signs to hide, and the texts that have as many stars as their target; none if that could be luck."""
    is_star = stream.per_token(lambda name: name in FILLED_STARS)
    star_counts = np.bincount(stream.owners[is_star], minlength=stream.size)
    texts = np.flatnonzero(star_counts)
    matches = next(_matches_by_scale(star_counts[texts].astype(float), texts, targets))
    if matches.excess() == 0:
        return [], np.empty(0, np.intp)
    signs = [Phrase(star) for star in (*FILLED_STARS, EMPTY_STAR) if star in stream.names]
    return signs, texts[matches.is_own_target]


def _class_names(sample: Sample, stream: Stream) -> tuple[list[Phrase], Indices]:
    """Return the names of classes that stand mostly in texts of that very class.

    Also returns, for each text, the number (from 1) of such a name that it has, or 0. Names are as the table has them.
    """
    problem = sample.problem
    y = problem.y[sample.rows]
    id_of_token = {name: token for token, name in enumerate(stream.lower.names)}
    phrases: list[Phrase] = []
    trait = np.zeros(stream.size, np.intp)
    for index, shown_name in enumerate(problem.classes):
        base_rate = np.mean(y == index)
        for name in problem.roles.originals(shown_name):
            tokens = [id_of_token.get(token, -1) for token in TOKEN.findall(lower(name))]
            if not tokens:
                continue
            texts = stream.lower.texts_with(tokens)
            if len(texts) < FEWEST_USES:
                continue
            if np.mean(y[texts] == index) - base_rate >= LEAST_SHARE_IN_OWN_CLASS * (1 - base_rate):
                phrases.append(Phrase(name))
                trait[texts] = len(phrases)
    return phrases, trait


def _example(phrase: Phrase, texts: list[str]) -> str:
    """Return a phrase with a real number in it, from the first of the texts that has it; or else with # for the number."""
    before, number, after = phrase.words.partition(NUMBER)
    if number:
        finder = Finder([phrase], masking=True)
        for text in texts:
            for start, end in finder.spans(text):
                return text[max(0, start - len(before)) : end + len(after)].strip()
    return shown(phrase)


def _candidate(
    sample: Sample, column: Column, phrases: list[Phrase], trait: Indices, is_stated: bool
) -> Candidate:
    """Describe some phrases as a candidate leak, whose fix writes # for them or for their numbers.

    `trait` is above 0 for the texts that have them. `is_stated` is False for numbers that only follow the target.
    """
    texts = column.values[sample.rows[trait > 0][:TEXTS_FOR_AN_EXAMPLE]].tolist()
    example = _example(phrases[0], texts)
    quoted = wording.quoted(example)
    share = wording.capital(wording.percent(float(np.mean(trait > 0))))
    target = sample.problem.target.title
    if is_stated:
        sentence = f"{share} of the texts in “{column.title}” state their own “{target}”, as in {quoted}."
    else:
        sentence = f"{share} of the texts in “{column.title}” have a number that tells their own “{target}”, as in {quoted}."
    return Candidate(
        kind="target_in_text",
        column=column.name,
        evidence=tuple(dict.fromkeys([example, *map(shown, phrases)])),
        name=f"numbers such as {quoted}" if NUMBER in phrases[0].words else f"words such as {quoted}",
        sentence=sentence,
        sample=sample,
        trait=trait,
        fix=Fix("mask", column.name, tuple(phrases)),
    )


def _stated_number(sample: Sample, column: Column, stream: Stream, numbers: _Numbers) -> Candidate | None:
    """Return the candidate that texts state their own number target, in digits, words or stars; or None if they do not."""
    targets = np.abs(
        sample.problem.target.values[sample.rows]
    )  # a minus sign is not part of a number's token
    phrases, texts_with_number = _equal_to_target(numbers, targets)
    stars, texts_with_stars = _drawn_stars(stream, targets)
    if not phrases and not stars:
        return None
    trait = np.zeros(stream.size, np.intp)
    trait[texts_with_number] = 1
    trait[texts_with_stars] = 1
    candidate = _candidate(sample, column, stars + _with_singulars(phrases, stream), trait, is_stated=True)
    return replace(candidate, is_exact=True)


def _stated_class(sample: Sample, column: Column, stream: Stream) -> Candidate | None:
    """Return the candidate that texts contain the name of their own class, or None if they do not."""
    phrases, trait = _class_names(sample, stream)
    if not phrases:
        return None
    candidate = _candidate(sample, column, phrases, trait, is_stated=True)
    return replace(candidate, trait_names=phrase_trait_names([phrase.words for phrase in phrases]))


def _related_number(sample: Sample, column: Column, numbers: _Numbers) -> Candidate | None:
    """Return the candidate that a number in the texts follows the target without being it, as a fee follows a price.

    Of the contexts whose numbers explain 60% of the target in their own texts, the one that explains most in all is
    taken. None if there is no such context. The number could be honest, so it is only ever a question for the user.
    """
    best: tuple[Phrase, Indices] | None = None
    most_explained = 0.0
    for context in numbers.contexts:
        first_in_each_text = context.members[distinct_places(numbers.texts[context.members])]
        texts = numbers.texts[first_in_each_text]
        codes = bands(numbers.values[first_in_each_text])
        y = sample.y[texts]
        share = explained_by(codes, y)
        explained_sum_of_squares = share * y.var(axis=0).sum() * len(y)
        if share >= LEAST_EXPLAINED and explained_sum_of_squares >= most_explained:
            trait = np.zeros(len(sample.rows), np.intp)
            trait[texts] = codes
            best = context.phrase, trait
            most_explained = explained_sum_of_squares
    if best is None:
        return None
    phrase, trait = best
    return replace(_candidate(sample, column, [phrase], trait, is_stated=False), stands_apart=False)


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    """Search one column's texts for their own target: as a number, as stars, or as the name of the class.

    Unless a number target is stated exactly, the texts are also searched for a number that follows the target.

    Parameters
    ----------
    sample : Sample
        The training rows to read.
    column : Column
        The texts.

    Yields
    ------
    Candidate
        At most two. Each one's fix writes # in place of what it found.
    """
    stream = sample.stream(column, progress)
    numbers = _numbers_in(stream)
    progress(DOING, 0)
    if sample.problem.target.kind == "number":
        stated = _stated_number(sample, column, stream, numbers)
    else:
        stated = _stated_class(sample, column, stream)
    if stated:
        yield stated
        if stated.is_exact:
            return
    progress(DOING, 0.5)
    related = _related_number(sample, column, numbers)
    if related:
        yield related
