"""Aspects: a scorecard of what the texts mention, and which of it stands out.

An aspect is a name and a list of words or phrases, which match as in a keyword flag.
"""

from dataclasses import dataclass, replace

import numpy as np

from cycleswap_gui import screen_hints
from cycleswap_gui.content.aspects import presets
from cycleswap_gui.engine.explore.aspects import AspectMentions, aspect_mentions, flag_of, usual_aspects
from cycleswap_gui.engine.explore.groups import Average, membership
from cycleswap_gui.engine.language.flags import Matcher
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Claim, Evidence, Grid, Passages, trs, wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import evidence, one_text, tables
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.response import Response
from cycleswap_gui.studies.explore.shared import Choices, ExplorePanel
from cycleswap_gui.workspace import Workspace, shown_text
from cycleswap_gui.workspace.explore import Aspect

MOST_GROUPS = 50
"""“Split by” lists at most this many groups, the largest first."""
WORSE_DIRECTION = {"higher": -1, "lower": 1}
"""By the answer to “Which is better?”, the direction in which a difference is a bad one."""
COUNTED = "Sentiment is the count of positive words minus negative words."
UNSCORED = f"VADER reads only English. {screen_hints.TYPE_OWN_LISTS}"


@dataclass(frozen=True, eq=False, kw_only=True)
class AspectsPanel(ExplorePanel):
    """The result, with the aspects in use and the index of the selected one, which the view lets the user edit."""

    aspects: tuple[Aspect, ...] = ()
    selected: int = -1


@dataclass(frozen=True, eq=False)
class Score:
    """One line of the scorecard."""

    index: int
    """The aspect's place in the user's list."""
    name: str
    mentions: AspectMentions
    average: Average
    """Of the target, in the texts that mention it."""
    direction: int
    """+1 or −1 if that average is high or low by more than luck, and else 0."""
    share: float
    """Of the texts, that mention it."""
    effect_on_average: float
    """The overall average minus that of the texts that do not mention it."""
    evidence: Evidence


def aspects_of(w: Workspace, progress: Progress) -> tuple[Aspect, ...]:
    """Return the user's aspects. Until there are any, return the list that fits the texts, or their common words."""
    if w.explore.aspects is not None:
        return w.explore.aspects
    return usual_aspects(one_text.corpus(w, progress), progress)


def _scoring(w: Workspace, progress: Progress) -> Scoring | None:
    """Return what scores the sentences: VADER, with the user's edits, if the texts are English.

    Other texts are scored by counting the words of the user's own two lists, or of the Chinese lists. If neither
    applies, there is no scorer.
    """
    if not one_text.is_foreign(w, progress):
        return Scoring.of("vader", w.lexicon)
    if w.lexicon.own_lists or one_text.is_chinese(w, progress):
        return Scoring.of("counting with negation", w.lexicon)
    return None


def scorecard(w: Workspace, response: Response, progress: Progress) -> list[Score]:
    """Return a line for each aspect, in the order of the list."""
    rows = tables.problem_of(w, progress).rows
    aspects = aspects_of(w, progress)
    corpus = one_text.corpus(w, progress)
    scoring = _scoring(w, progress) or Scoring()
    all_mentions = [
        aspect_mentions(
            aspect.words, corpus, rows, scoring, part(progress, "Reading sentences", index, len(aspects))
        )
        for index, aspect in enumerate(aspects)
    ]
    directions = response.directions([mentions.rows for mentions in all_mentions])

    scores = []
    for index, (aspect, mentions) in enumerate(zip(aspects, all_mentions, strict=True)):
        name = aspect.name.strip() or aspect.words.strip() or "(new)"
        other_rows = rows[np.isin(rows, mentions.rows, invert=True)]
        title = f"Texts that mention {wording.quoted(name)}"
        scores.append(
            Score(
                index,
                name,
                mentions,
                average=response.average(mentions.rows),
                direction=directions[index],
                share=len(mentions.rows) / len(rows),
                effect_on_average=response.overall - response.centre(other_rows) if len(other_rows) else 0.0,
                evidence=Evidence(title, mentions.rows, flag=flag_of(aspect), column=shown_text(w)),
            )
        )
    return scores


def study(w: Workspace, progress: Progress) -> AspectsPanel:
    """Show the target's average where each aspect is mentioned, and the selected aspect's sentences or groups."""
    problem = tables.problem_of(w, progress)
    aspects = aspects_of(w, progress)
    choices = Choices()
    response = Response.of(w, problem, choices)
    better = _better_direction(w, aspects, response, choices)
    splits = [("", "No split"), *shared.titled(problem, shared.groupings(problem, progress))]
    split_by = choices.settle("explore.aspects_by", splits, w.explore.aspects_by, "")
    if not aspects:
        return _no_result(w, aspects, choices, "Choose a word list, or add an aspect and type its words.")
    try:
        scores = _ranked(scorecard(w, response, progress), better)
    except UserError as error:
        return _no_result(w, aspects, choices, str(error))

    headline, selected = _headline_and_selection(w, response, scores, better)
    scoring = _scoring(w, progress)
    has_sentiment = scoring is not None
    detail: Grid | Passages
    if split_by:
        detail = _by_group(w, split_by, response, selected, progress)
    else:
        detail = _sentences(w, aspects[selected.index], selected, has_sentiment, progress)
    return AspectsPanel(
        headline,
        ((_bars(response, scores, selected), _grid(response, scores, selected, has_sentiment)), (detail,)),
        one_text.note(w) + shared.noted(problem, *_notes(response, scores, selected, scoring)),
        (5, 3),
        choices=choices,
        texts=selected.evidence,
        aspects=aspects,
        selected=selected.index,
    )


def _better_direction(w: Workspace, aspects: tuple[Aspect, ...], response: Response, choices: Choices) -> str:
    """Return whether a "higher" or a "lower" target is better, or "neither".

    Unless the user says otherwise, a higher number is better. Neither is for a class's share, or while the aspects
    are only the texts' common words.
    """
    are_common_words = w.explore.aspects is None and all(aspects != preset.aspects for preset in presets())
    usual = "neither" if response.kind == "share" or are_common_words else "higher"
    options = [("higher", "Higher"), ("lower", "Lower"), ("neither", "Neither")]
    return choices.settle("explore.better", options, w.explore.better, usual)


def _no_result(w: Workspace, aspects: tuple[Aspect, ...], choices: Choices, reason: str) -> AspectsPanel:
    """Return a panel without figures. It keeps an aspect selected, so that the user can correct its words."""
    return AspectsPanel(
        Claim("There are no aspects yet.", False),
        warning=reason,
        choices=choices,
        aspects=aspects,
        selected=min(max(w.looking.explore.aspect, 0), len(aspects) - 1),
    )


def _ranked(scores: list[Score], better: str) -> list[Score]:
    """Sort by the effect on the average, the worst first, or else the highest. Aspects in no text come last."""
    sign = 1 if better == "higher" else -1
    return sorted(scores, key=lambda score: (score.average.count == 0, sign * score.effect_on_average))


def _headline_and_selection(
    w: Workspace, response: Response, scores: list[Score], better: str
) -> tuple[Claim, Score]:
    """Return the headline, and the aspect to show in detail.

    That is the aspect that the user selected. Failing that, of those that differ by more than luck, it is the one
    with the largest effect on the average, in the worse direction if there is one.
    """
    for score in scores:
        if score.index == w.looking.explore.aspect:
            return _about(w, response, score), score
    if not any(score.average.count for score in scores):
        sentence = f"No text mentions these aspects. {screen_hints.CHOOSE_OTHER_ASPECTS}"
        return Claim(sentence, False), scores[0]
    clear = [score for score in scores if score.direction]
    if not clear:
        sentence = f"No aspect is clearly different: the differences in the {response.title} could be luck."
        return Claim(sentence, False), scores[0]
    worse = [score for score in clear if score.direction == WORSE_DIRECTION.get(better)]
    strongest = max(worse or clear, key=lambda score: abs(score.effect_on_average))
    return _about(w, response, strongest), strongest


def _about(w: Workspace, response: Response, score: Score) -> Claim:
    """Return the headline about one aspect."""
    name = wording.quoted(score.name)
    if not score.average.count:
        return Claim(f"No text mentions {name}. {screen_hints.TYPE_OTHER_WORDS}", False)
    verdict = f"{name} is clearly different." if score.direction else f"{name} is not clearly different."
    noun = tables.noun(w)
    return Claim(
        f"{verdict} In the {wording.percent(score.share)} of {noun} that mention it, "
        f"the {response.title} is {response.show(score.average.value, unit=True)}. "
        f"In all {noun}, it is {response.show(response.overall)}.",
        score.direction,
    )


def _bars(response: Response, scores: list[Score], selected: Score) -> Bars:
    """Return the chart of how the texts that mention each aspect differ from all texts."""
    return Bars(
        f"{wording.capital(response.title)} where it is mentioned",
        response.axis,
        tuple(response.bar(score.name, score.average, score.direction, score.index) for score in scores),
        selected.index,
        id="gaps",
    )


def _grid(response: Response, scores: list[Score], selected: Score, has_sentiment: bool) -> Grid:
    """Return the scorecard as a table. The largest effect on the average gets two digits."""
    largest = response.scale * max(abs(score.effect_on_average) for score in scores)
    decimals = int(np.clip(1 - np.floor(np.log10(largest)), 0, 6)) if largest else 0
    rows = []
    for score in scores:
        cells = [score.name, wording.percent(score.share)]
        if has_sentiment:
            cells.append(wording.number(score.mentions.sentiment, 2, True))
        cells.append(wording.number(response.scale * score.effect_on_average, decimals, True))
        rows.append(tuple(cells))
    return Grid(
        "",
        trs("aspect", "texts", "sentiment", "pull") if has_sentiment else trs("aspect", "texts", "pull"),
        rows,
        frozenset(range(1, 4)),
        wide=0,
        keys=[score.index for score in scores],
        evidence=[score.evidence for score in scores],
        selected=selected.index,
        id="scorecard",
    )


def _sentences(
    w: Workspace, aspect: Aspect, score: Score, has_sentiment: bool, progress: Progress
) -> Passages:
    """Return example sentences that mention the aspect, with its words highlighted."""
    problem = tables.problem_of(w, progress)
    matcher = Matcher(flag_of(aspect))
    passages = []
    for row, sentence, sentiment in score.mentions.examples:
        caption = tables.target_text(w, problem, row)
        if has_sentiment:
            caption = f"{wording.number(sentiment, 2, True)} · {caption}"
        highlights: evidence.Highlights = [(start, end, "accent") for start, end in matcher.spans(sentence)]
        passages.append(evidence.excerpt(caption, sentence, highlights, 200))

    name = wording.quoted(score.name)
    if not passages:
        title = f"No text mentions {name}"
    elif has_sentiment:
        title = f"Sentences about {name}, from negative to positive"
    else:
        title = f"Sentences about {name}"
    return Passages(title, tuple(passages), id="sentences")


def _by_group(w: Workspace, column_name: str, response: Response, score: Score, progress: Progress) -> Grid:
    """Return a table that sets each group's texts that mention the aspect against all of that group's texts."""
    problem = tables.problem_of(w, progress)
    column = problem.table[column_name]
    groups = membership(column, progress).within(problem.rows)
    rows = []
    texts = []
    for value in groups.commonest(MOST_GROUPS):
        progress("Splitting by group", 0)
        members = groups.having(value)
        mentioning = np.intersect1d(members, score.mentions.rows)
        average = response.average(mentioning)
        rows.append(
            (
                value,
                wording.percent(average.count / len(members)),
                response.show(average.value),
                response.interval(average),
                response.show(response.centre(members)),
            )
        )
        texts.append(replace(score.evidence, title=f"{score.evidence.title}: {value}", rows=mentioning))

    title = f"{wording.capital(response.title)} for {wording.quoted(score.name)}, by {wording.quoted(column.title)}"
    if np.count_nonzero(groups.sizes) > MOST_GROUPS:
        title = f"{title} (the {MOST_GROUPS} largest groups)"
    return Grid(
        title,
        trs("group", "mention_it", "where_mentioned", "95_interval", "in_all_its_texts"),
        rows,
        frozenset(range(1, 5)),
        wide=0,
        evidence=texts,
        id="groups",
    )


def _notes(response: Response, scores: list[Score], selected: Score, scoring: Scoring | None) -> list[str]:
    """Say how to read the bars, the selected bar's exact interval, and how the sentences were scored."""
    notes = [
        *response.notes([score.average for score in scores]),
        f"95% interval for {wording.quoted(selected.name)}: {response.interval(selected.average)}.",
        "A difference does not show a cause.",
    ]
    if scoring is None:
        notes.append(UNSCORED)
    elif scoring.counts:
        notes.append(COUNTED)
    return notes
