"""The target is written in the text: "$450", "1.2k", "Five Stars", the name of the row's class, or a number made from it.

Numbers are grouped by their *setting*: the token before them, the two before them, or the one after them.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import stats

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.language.text import lower
from cycleswap_gui.engine.leakage.candidate import Candidate, none_of
from cycleswap_gui.engine.leakage.measure import TRIED
from cycleswap_gui.engine.leakage.patterns import SPELLED, Finder, shown
from cycleswap_gui.engine.leakage.sample import Sample, bands, explained, leave_one_out
from cycleswap_gui.engine.leakage.tokens import NUMBER, TOKEN, Stream
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix, Phrase

DOING = "Looking for the target"
FEWEST_TEXTS, MOST_SETTINGS = 8, 8
SCALES = (1, 1e3, 1e4, 1e6)
"""A text may count in thousands, as "1.2k" does, in 万 or in millions."""
ROUNDING, FEW_VALUES = 0.03, 25
"""A number this close to the target is the target. One with few values, such as a rating, must be equal."""
LEAST_HITS = 0.3
"""The share of a setting's numbers that must be the target, beyond chance. A price is not the only amount in an advert."""
FOLLOWS = 0.6
"""Other numbers are proposed if they explain this much of the target in their rows. Rooms and sizes explain less."""
OWN_ROWS = 0.8
"""A class's name is proposed if this share of the texts with it, beyond chance, are in that class."""
STARS = ("★", "⭐")


class Setting(NamedTuple):
    phrase: Phrase
    numbers: Indices
    """Places among the numbers of the stream."""


def _settings(stream: Stream, places: Indices) -> Iterator[Setting]:
    """The common settings of the numbers at these places of the stream."""
    ids, is_usable = stream.lower.ids, ~stream.is_stop & np.isnan(stream.values) & ~stream.each(",".__eq__)
    for steps in ((-1,), (1,), (-2, -1)):
        near = places[:, None] + steps
        keys = np.where(is_usable[near].all(axis=1), ids[near] @ len(ids) ** np.arange(len(steps)), -1)
        distinct, counts = np.unique(keys, return_counts=True)
        for key in distinct[(counts >= FEWEST_TEXTS) & (distinct >= 0)]:
            numbers = np.flatnonzero(keys == key)
            words = " ".join(stream.names[n] for n in stream.ids[near[numbers[0]]])
            if steps[0] < 0:
                yield Setting(Phrase(f"{words} {NUMBER}" if words[-1].isalnum() else words + NUMBER), numbers)
            else:
                yield Setting(Phrase(f"{NUMBER} {words}" if words[0].isalnum() else NUMBER + words), numbers)


def _hits(values: Floats, own: Floats, targets: Floats) -> Iterator[tuple[Mask, Floats]]:
    """For each scale: which numbers are their row's target, and each one's chance to be another row's."""
    is_rating, in_order = len(np.unique(targets)) <= FEW_VALUES, np.sort(targets)
    for scale in SCALES[:1] if is_rating else SCALES:
        slack = 1e-9 if is_rating else ROUNDING
        low, high = values * scale * (1 - slack), values * scale * (1 + slack)
        chance = (np.searchsorted(in_order, high, "right") - np.searchsorted(in_order, low)) / len(targets)
        yield (low <= own) & (own <= high), chance


def _excess(values: Floats, hit: Mask, chance: Floats) -> float:
    """How many more of these numbers are the target than by chance; 0 if that is too few, or could be luck.

    A stated target also changes from row to row. The "one" of "no one" goes with low ratings, and never does.
    """
    excess = hit.sum() - chance.sum()
    luck = claims.margin(np.sqrt((chance * (1 - chance)).sum() + 1), np.inf, TRIED)
    if hit.sum() < FEWEST_TEXTS or excess < max(luck, LEAST_HITS * (1 - chance).sum()):
        return 0.0
    other = values != stats.mode(values[hit]).mode
    return float(excess) if hit[other].sum() >= max(3, 1.5 * chance[other].sum()) else 0.0


def _equal_to_target(
    settings: list[Setting], values: Floats, owners: Indices, targets: Floats
) -> tuple[list[Phrase], Indices]:
    """The settings whose numbers are the target, the clearest first, and the texts in which they are."""
    settings = [*settings, Setting(Phrase(NUMBER), np.arange(len(values)))]
    options = []
    for hit, chance in _hits(values, targets[owners], targets):
        for setting in settings:
            at = setting.numbers
            if excess := _excess(values[at], hit[at], chance[at]):
                options.append((excess * hit[at].mean(), setting, hit, chance))
    phrases, is_left, stated = list[Phrase](), np.ones(len(values), bool), np.zeros(len(values), bool)
    for _, setting, hit, chance in sorted(
        options, key=lambda option: (option[1] is settings[-1], -option[0])
    ):
        at = setting.numbers[is_left[setting.numbers]]
        if len(phrases) < MOST_SETTINGS and _excess(values[at], hit[at], chance[at]):
            phrases.append(setting.phrase)
            is_left[at], stated[at] = False, hit[at]
    return phrases, owners[stated]


def _with_singulars(phrases: list[Phrase], stream: Stream) -> list[Phrase]:
    """Among "# Stars", a "# Star" would still tell the number. So both words are hidden too."""
    for phrase in list(phrases):
        plural = phrase.words.removeprefix(f"{NUMBER} ")
        if plural.isalpha() and plural[-1] in "sS" and plural[:-1].lower() in stream.lower.names:
            phrases += map(Phrase, (f"{NUMBER} {plural[:-1]}", plural, plural[:-1]))
    return phrases


def _drawn_stars(stream: Stream, targets: Floats) -> tuple[list[Phrase], Indices]:
    """The texts that draw their rating, with one star for each point."""
    stars = np.bincount(stream.owners[stream.each(STARS.__contains__)], minlength=stream.size)
    texts = np.flatnonzero(stars)
    hit, chance = next(_hits(stars[texts].astype(float), targets[texts], targets))
    if not _excess(stars[texts].astype(float), hit, chance):
        return [], texts[:0]
    return [Phrase(star) for star in (*STARS, "☆") if star in stream.names], texts[hit]


def _class_names(sample: Sample, stream: Stream) -> tuple[list[Phrase], Indices]:
    """The names of classes that are mostly in their own class's texts, and for each text the number of its name."""
    problem, lowered = sample.problem, stream.lower
    code_of, y = {name: n for n, name in enumerate(lowered.names)}, problem.y[sample.rows]
    phrases, trait = list[Phrase](), np.zeros(stream.size, np.intp)
    for index, shown_name in enumerate(problem.classes):
        for name in problem.roles.originals(shown_name):
            tokens = [code_of.get(token, -1) for token in TOKEN.findall(lower(name))]
            texts, usual = lowered.holding(tokens) if tokens else trait[:0], np.mean(y == index)
            if len(texts) >= FEWEST_TEXTS and np.mean(y[texts] == index) - usual >= OWN_ROWS * (1 - usual):
                phrases.append(Phrase(name))
                trait[texts] = len(phrases)
    return phrases, trait


def _following(
    settings: list[Setting], values: Floats, owners: Indices, sample: Sample
) -> tuple[list[Phrase], Indices]:
    """The setting whose numbers predict the target best without being it, as a fee does, and their bands."""
    best: tuple[float, list[Phrase], Indices] = (0.0, [], owners[:0])
    for phrase, numbers in settings:
        firsts = numbers[distinct_places(owners[numbers])]
        codes, y = bands(values[firsts]), sample.y[owners[firsts]]
        within = explained(y, leave_one_out(codes, y))
        gain = within * y.var(axis=0).sum() * len(y)
        if within >= FOLLOWS and gain >= best[0]:
            trait = np.zeros(len(sample.rows), np.intp)
            trait[owners[firsts]] = codes
            best = (gain, [phrase], trait)
    return best[1:]


def _example(phrase: Phrase, texts: list[str]) -> str:
    """The phrase as the first text that has it writes it."""
    before, number, after = phrase.words.partition(NUMBER)
    finder = Finder([phrase], masking=True)
    for text in texts if number else ():
        for start, end in finder.spans(text)[:1]:
            return text[max(0, start - len(before)) : end + len(after)].strip()
    return shown(phrase)


def _candidate(sample: Sample, column: Column, phrases: list[Phrase], trait: Indices, does: str) -> Candidate:
    example = _example(phrases[0], column.values[sample.rows[trait > 0][:20]].tolist())
    evidence = tuple(dict.fromkeys([example, *map(shown, phrases)]))
    what = "numbers" if NUMBER in phrases[0].words else "words"
    share, target = wording.capital(wording.percent(float(np.mean(trait > 0)))), sample.problem.target.title
    sentence = f"{share} of the texts in “{column.title}” {does} their own “{target}”, as in {wording.quoted(example)}."
    name, fix = f"{what} such as {wording.quoted(example)}", Fix("mask", column.name, tuple(phrases))
    return Candidate("target_in_text", column.name, evidence, name, sentence, sample, trait, fix)


def search(sample: Sample, column: Column, progress: Progress) -> Iterator[Candidate]:
    stream, target = sample.stream(column, progress), sample.problem.target
    values = np.fmax(stream.values, stream.lower.each(lambda name: SPELLED.get(name, np.nan)))
    places = np.flatnonzero(~np.isnan(values))
    values, owners, settings = values[places], stream.owners[places], list(_settings(stream, places))
    progress(DOING, 0)

    if target.kind == "number":
        targets = np.abs(target.values[sample.rows])
        phrases, texts = _equal_to_target(settings, values, owners, targets)
        stars, starred = _drawn_stars(stream, targets)
        if phrases or stars:
            trait = np.isin(np.arange(stream.size), [*texts, *starred]).astype(np.intp)
            found = _candidate(sample, column, stars + _with_singulars(phrases, stream), trait, "state")
            yield replace(found, is_exact=True)
            return
    else:
        phrases, trait = _class_names(sample, stream)
        if phrases:
            names = (none_of(phrases), *(f"Has {wording.quoted(each.words)}" for each in phrases))
            yield replace(_candidate(sample, column, phrases, trait, "state"), trait_names=names)

    progress(DOING, 0.5)
    phrases, trait = _following(settings, values, owners, sample)
    if phrases:
        found = _candidate(sample, column, phrases, trait, "have a number that tells")
        yield replace(found, stands_apart=False)
