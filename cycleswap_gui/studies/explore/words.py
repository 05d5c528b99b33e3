"""Words: what separates two groups of texts, and any word in its context."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.explore.contrast import Tally, tally
from cycleswap_gui.engine.explore.groups import membership, tails
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.flags import Matcher, flagged
from cycleswap_gui.engine.language.vocabulary import Tokeniser, Vocabulary, counts_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, sampled
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Evidence, Grid, Passage, Passages, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, one_text, tables
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.shared import Choices, ExplorePanel
from cycleswap_gui.workspace import Flag, Recipe, Workspace, shown_text

PER_SIDE = 8
IN_TABLE = 150
IN_CONTEXT = 12
OTHERS = "the other texts"


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    """Such as: “price” is $180 or less."""
    rows: Indices

    @property
    def where(self) -> str:
        return f"in {OTHERS}" if self.name == OTHERS else f"where {self.name}"


def _tails(w: Workspace, problem: Problem, column: Column, choices: Choices) -> tuple[Side, Side]:
    share = w.explore.contrast.tail
    shares = [(each, f"{100 * each:g}%") for each in sorted({0.01, 0.05, 0.1, 0.25, 0.5, share})]
    choices.settle("explore.contrast.tail", shares, share, share)
    unit = w.roles.unit if column is problem.target else column.unit

    def side(rows: Indices, beyond: str) -> Side:
        values = column.values[rows] if len(rows) else np.array([np.nan])
        value = values.max() if beyond == "less" else values.min()
        edge = wording.amount(value, unit, next((n for n in range(4) if round(value, n) == value), None))
        return Side(
            f"“{wording.clipped(column.title, 24)}” is {edge}{f' or {beyond}' * bool(np.ptp(values))}", rows
        )

    low, high = tails(column.values, problem.rows, share)
    return side(high, "more"), side(low, "less")


def sides_of(w: Workspace, progress: Progress, choices: Choices) -> tuple[Side, Side]:
    problem, wanted = tables.problem_of(w, progress), w.explore.contrast
    groupings = shared.groupings(problem, progress)
    others = [c.name for c in shared.usable(problem) if c.kind == "number" or c.name in groupings]
    options = shared.titled(problem, [w.roles.target, *others])
    column = problem.table[choices.settle("explore.contrast.column", options, wanted.column, w.roles.target)]
    if column is problem.target and problem.classes:
        values = list(problem.classes)

        def having(value: str) -> Indices:
            return problem.rows[problem.y[problem.rows] == values.index(value)]

    elif column.name in groupings:
        groups = membership(column, progress).within(problem.rows)
        values, having = groups.commonest(shared.LISTED_VALUES), groups.having  # type: ignore[assignment]
    else:
        return _tails(w, problem, column, choices)

    two = len(values) == 2
    usual = values[-1] if two else values[0]
    first = choices.settle("explore.contrast.first", [(v, v) for v in values], wanted.first, usual)
    rest = [(value, value) for value in values if value != first]
    second = choices.settle(
        "explore.contrast.second",
        rest if two else [("", "All the others"), *rest],
        wanted.second,
        rest[0][0] * two,
    )
    inside = having(first)
    # A row that lists both values says nothing about their difference.
    outside = having(second) if second else problem.rows[~column.missing()[problem.rows]]

    def named(value: str) -> str:
        bare = column.kind == "number" and not column.levels
        return f"“{wording.clipped(column.title, 24)}” is {value if bare else wording.quoted(value)}"

    return (
        Side(named(first), np.setdiff1d(inside, outside) if second else inside),
        Side(named(second) if second else OTHERS, np.setdiff1d(outside, inside)),
    )


@cached
def tallied(
    corpus: Corpus, rows: Indices, recipe: Recipe, first: Indices, second: Indices, progress: Progress
) -> Tally:
    if not (len(first) and len(second)):
        raise UserError("One of the two groups has no rows of its own.", "Choose other groups.")
    return tally(Vocabulary.learn(recipe, corpus, rows, progress), corpus, (first, second), progress)


def study(w: Workspace, progress: Progress) -> ExplorePanel:
    problem, choices = tables.problem_of(w, progress), Choices()
    sides = first, second = sides_of(w, progress, choices)
    try:
        corpus, options = one_text.corpus(w, progress), shared.vocabulary_options(w)
        found = tallied(corpus, problem.rows, options, first.rows, second.rows, progress)
    except UserError as error:
        offer = shared.offer(w, "hotels")
        return ExplorePanel(
            Claim("No words can be compared yet.", False), warning=str(error), offer=offer, choices=choices
        )
    method, look = w.explore.contrast.method, w.looking.explore
    names, most = found.words.names, IN_TABLE if look.as_table else PER_SIDE
    clear: dict[int, bool] = {}
    if method == "frequency":
        score = found.uses.sum(axis=0)
        shown = lead = largest(score, min(2 * most, np.count_nonzero(score)))
        said = Claim(
            f"The most common word is {wording.quoted(names[shown[0]])}, "
            f"used {wording.counted(int(score[shown[0]]), 'time')}."
            if len(shown)
            else "These two groups use none of the words that are kept.",
            False,
        )
        title, axis, how = "The most common words of the two groups", "Times used", ""
    else:
        by_tfidf = method == "tfidf"
        score = found.tfidf_gap if by_tfidf else found.log_odds
        ups, downs = (found.strongest(by_tfidf, side, most) for side in (1, -1))
        clear = ups | downs
        shown = np.array([*ups, *reversed(downs)], np.intp)
        lead = np.array(sorted(clear, key=lambda n: not clear[n]), np.intp)
        said = _headline(found, sides, (ups, downs), choices["explore.contrast.column"][1] == w.roles.target)
        title = f"← {second.name}   |   {first.name} →"
        axis = "Difference in summed TF-IDF per 100 texts" if by_tfidf else "Log-odds"
        how = "Log-odds of 0.7 mean “2 times as often”, and 2.3 means “10 times as often”. " * (not by_tfidf)
        how += "A grey bar could be luck." * (not look.as_table and not all(clear.values()))

    typed = look.word.strip()[:200] or (names[lead[0]] if len(lead) else "")
    texts, context = _context(w, typed, sides, found.words.tokeniser, progress)
    figure: Bars | Grid
    if look.as_table:
        figure = _table(found, sides, shown, clear, typed)
    else:
        bars = tuple(
            Bar(
                names[n],
                score[n],
                wording.number(score[n], 0) if method == "frequency" else wording.number(score[n], 1, True),
                "honest" if method == "frequency" else shared.TONES[int(np.sign(score[n])) * clear[n]],
                key=names[n],
            )
            for n in shown
        )
        figure = Bars(title, axis, bars, typed, id="words")
    sizes = (
        f"This compares {wording.counted(len(first.rows), 'text')} {first.where} "
        f"with {len(second.rows):,} {'others' if second.name == OTHERS else 'texts ' + second.where}."
    )
    return ExplorePanel(
        said,
        ((figure, context),),
        one_text.note(w) + shared.noted(problem, sizes, how.strip()),
        widths=((2, 1) if look.as_table else (3, 2),),
        choices=choices,
        texts=texts,
    )


def _headline(
    found: Tally, sides: tuple[Side, Side], strongest: tuple[dict[int, bool], ...], of_target: bool
) -> Claim:
    parts = []
    for side, words in zip(sides, strongest, strict=True):
        if named := [wording.quoted(found.words.names[n]) for n, clear in words.items() if clear][:2]:
            parts.append(
                f"{wording.joined(named)} {'is' if len(named) == 1 else 'are'} more common {side.where}."
            )
    if not parts:
        return Claim("No word clearly separates the two groups. The differences could be luck.", False)
    return Claim(" ".join(parts), of_target)


def _table(
    found: Tally, sides: tuple[Side, Side], shown: Indices, clear: dict[int, bool], selected: str
) -> Grid:
    names = found.words.names[shown]
    rows = [
        (
            name,
            *(wording.whole(uses) for uses in found.uses[:, n]),
            *(wording.number(total, 1) for total in found.tfidf[:, n]),
            wording.number(found.log_odds[n], 2, True),
            *(["yes" if clear[n] else "no"] if clear else []),
        )
        for n, name in zip(shown, names, strict=True)
    ]
    headers = trs(
        "word", "uses_a", "uses_b", "tf_idf_a", "tf_idf_b", "log_odds", *["more_than_luck"] * bool(clear)
    )
    title = f"Totals for A ({sides[0].name}) and B ({sides[1].name})"
    return Grid(
        title, headers, rows, frozenset(range(1, 6)), wide=0, keys=list(names), selected=selected, id="totals"
    )


def _context(
    w: Workspace, typed: str, sides: tuple[Side, Side], tokeniser: Tokeniser, progress: Progress
) -> tuple[Evidence | None, Passages]:
    """A word of the chart or of the texts is matched whole; anything else as the start of a word or phrase."""
    if not typed:
        return None, Passages("Type a word to see the texts that use it", (), id="context")
    problem = tables.problem_of(w, progress)
    corpus, word = one_text.corpus(w, progress), " ".join(text.lower(text.plain(typed)).split())
    title, flag = f"Texts with {wording.quoted(word)}", Flag(word, word)
    knows = next(
        (t for t in (tokeniser, tokeniser.plain) if word in counts_of(corpus, t, progress).index), None
    )
    if knows:
        proof = Evidence(title, problem.rows, word, knows, column=shown_text(w))
        holding = counts_of(corpus, knows, progress).holding(word, problem.rows)
    else:
        proof = Evidence(title, problem.rows, flag=flag, column=shown_text(w))
        holding = problem.rows[flagged(flag, corpus, progress)[problem.rows]]
    if not len(holding):
        return None, Passages(f"No text has {wording.quoted(word)}", (), id="context")

    found = [np.intersect1d(holding, side.rows) for side in sides]
    shares = [len(rows) / len(side.rows) for rows, side in zip(found, sides, strict=True)]
    groups = [Side(sides[n].name, found[n]) for n in np.argsort(shares)[::-1]]
    groups.append(Side("neither group", np.setdiff1d(holding, np.concatenate(found))))
    passages: list[Passage] = []
    for group in groups:
        for row in sampled(group.rows, IN_CONTEXT // 2):
            progress("Finding texts", 0)
            passage = corpus.at(row)
            marks = (
                evidence.word_marks(word, knows, passage)
                if knows
                else evidence.flag_marks(Matcher(flag), passage)
            )
            passages.append(evidence.excerpt(group.name, passage, marks, 150))
    parts = [f"{wording.percent(share)} {side.where}" for share, side in zip(shares, sides, strict=True)]
    return proof, Passages(
        f"Texts with {wording.quoted(word)}: {parts[0]}, and {parts[1]}",
        tuple(passages[:IN_CONTEXT]),
        id="context",
    )
