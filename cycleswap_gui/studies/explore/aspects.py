"""Aspects: a scorecard of what the texts mention, and which of it stands out."""

from dataclasses import dataclass, replace

import numpy as np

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
COUNTED = "Sentiment is the count of positive words minus negative words."
UNSCORED = "VADER reads only English. For sentiment, type your own two lists in Lexicon > Compare scorers."


@dataclass(frozen=True, eq=False, kw_only=True)
class AspectsPanel(ExplorePanel):
    aspects: tuple[Aspect, ...] = ()
    selected: int = -1


@dataclass(frozen=True, eq=False)
class Score:
    """One line of the scorecard."""

    index: int
    name: str
    talk: AspectMentions
    average: Average
    leaning: int
    share: float
    pull: float
    """The overall average minus that of the texts that do not mention it."""
    proof: Evidence


def aspects_of(w: Workspace, progress: Progress) -> tuple[Aspect, ...]:
    if w.explore.aspects is not None:
        return w.explore.aspects
    return usual_aspects(one_text.corpus(w, progress), progress)


def _scoring(w: Workspace, progress: Progress) -> Scoring | None:
    """For texts that are not English, only the Chinese lists or the student's own can say how a sentence sounds."""
    if not one_text.is_foreign(w, progress):
        return Scoring.of("vader", w.lexicon)
    if w.lexicon.own_lists or one_text.is_chinese(w, progress):
        return Scoring.of("counting with negation", w.lexicon)
    return None


def scorecard(w: Workspace, response: Response, progress: Progress) -> list[Score]:
    rows, listed = tables.problem_of(w, progress).rows, aspects_of(w, progress)
    corpus, scoring = one_text.corpus(w, progress), _scoring(w, progress) or Scoring()
    talks = [
        aspect_mentions(
            each.words, corpus, rows, scoring, part(progress, "Reading sentences", n, len(listed))
        )
        for n, each in enumerate(listed)
    ]
    leanings, scores = response.leanings([talk.rows for talk in talks]), []
    for n, (aspect, talk) in enumerate(zip(listed, talks, strict=True)):
        average, name = response.average(talk.rows), aspect.name.strip() or aspect.words.strip() or "(new)"
        others = rows[np.isin(rows, talk.rows, invert=True)]
        pull = response.overall - response.centre(others) if len(others) else 0.0
        title = f"Texts that mention {wording.quoted(name)}"
        proof = Evidence(title, talk.rows, flag=flag_of(aspect), column=shown_text(w))
        scores.append(Score(n, name, talk, average, leanings[n], average.count / len(rows), pull, proof))
    return scores


def study(w: Workspace, progress: Progress) -> AspectsPanel:
    problem, choices, listed = tables.problem_of(w, progress), Choices(), aspects_of(w, progress)
    response = Response.of(w, problem, choices)
    directions = [("higher", "Higher"), ("lower", "Lower"), ("neither", "Neither")]
    mere_words = w.explore.aspects is None and all(listed != preset.aspects for preset in presets())
    usual = "neither" if response.kind == "share" or mere_words else "higher"
    better = choices.settle("explore.better", directions, w.explore.better, usual)
    splits = [("", "No split"), *shared.titled(problem, shared.groupings(problem, progress))]
    by = choices.settle("explore.aspects_by", splits, w.explore.aspects_by, "")
    wanted = w.looking.explore.aspect
    try:
        if not listed:
            raise UserError("Choose a word list, or add an aspect and type its words.")
        scores = scorecard(w, response, progress)
    except UserError as error:
        return AspectsPanel(
            Claim("There are no aspects yet.", False),
            warning=str(error),
            choices=choices,
            aspects=listed,
            selected=min(max(wanted, 0), len(listed) - 1),
        )

    scores.sort(key=lambda each: (not each.average.count, each.pull * (1 if better == "higher" else -1)))
    said, chosen = _headline(w, response, scores, better)
    if selected := next((each for each in scores if each.index == wanted), None):
        said, chosen = _about(w, response, selected), selected
    bars = Bars(
        f"{wording.capital(response.title)} where it is mentioned",
        response.axis,
        tuple(response.bar(each.name, each.average, each.leaning, each.index) for each in scores),
        chosen.index,
        id="gaps",
    )
    scoring = _scoring(w, progress)
    detail = (
        _split(w, by, response, chosen, progress)
        if by
        else _sentences(w, listed[chosen.index], chosen, bool(scoring), progress)
    )
    interval = f"95% interval for {wording.quoted(chosen.name)}: {response.interval(chosen.average)}."
    notes = (
        *response.notes([each.average for each in scores]),
        interval,
        "A difference does not show a cause.",
        COUNTED * scoring.counts if scoring else UNSCORED,
    )
    return AspectsPanel(
        said,
        ((bars, _grid(response, scores, chosen, bool(scoring))), (detail,)),
        one_text.note(w) + shared.noted(problem, *notes),
        (5, 3),
        choices=choices,
        texts=chosen.proof,
        aspects=listed,
        selected=chosen.index,
    )


def _headline(w: Workspace, response: Response, scores: list[Score], better: str) -> tuple[Claim, Score]:
    """Of the aspects that differ by more than luck, the one with the largest pull, the wrong way if there is one."""
    if not any(each.average.count for each in scores):
        said = "No text mentions these aspects. Choose another word list, or type your own words."
        return Claim(said, False), scores[0]
    clear, worse = [each for each in scores if each.leaning], {"higher": -1, "lower": 1}.get(better)
    if not clear:
        return Claim(
            f"No aspect is clearly different: the differences in the {response.title} could be luck.", False
        ), scores[0]
    first = max(clear, key=lambda each: (each.leaning == worse, abs(each.pull)))
    return _about(w, response, first), first


def _about(w: Workspace, response: Response, score: Score) -> Claim:
    name, noun = wording.quoted(score.name), tables.noun(w)
    if not score.average.count:
        return Claim(f"No text mentions {name}. Type other words for it.", False)
    said = (
        f"{name} is {'clearly' if score.leaning else 'not clearly'} different. "
        f"In the {wording.percent(score.share)} of {noun} that mention it, "
        f"the {response.title} is {response.show(score.average.value, unit=True)}. "
        f"In all {noun}, it is {response.show(response.overall)}."
    )
    return Claim(said, score.leaning)


def _grid(response: Response, scores: list[Score], chosen: Score, scored: bool) -> Grid:
    scale = response.scale
    largest = max(abs(each.pull) for each in scores) * scale
    decimals = int(np.clip(1 - np.floor(np.log10(largest)), 0, 6)) if largest else 0
    rows = [
        (
            each.name,
            wording.percent(each.share),
            *[wording.number(each.talk.sentiment, 2, True)] * scored,
            wording.number(scale * each.pull, decimals, True),
        )
        for each in scores
    ]
    return Grid(
        "",
        trs("aspect", "texts", *["sentiment"] * scored, "pull"),
        rows,
        frozenset(range(1, 4)),
        wide=0,
        keys=[each.index for each in scores],
        evidence=[each.proof for each in scores],
        selected=chosen.index,
        id="scorecard",
    )


def _sentences(w: Workspace, aspect: Aspect, score: Score, scored: bool, progress: Progress) -> Passages:
    problem, name = tables.problem_of(w, progress), wording.quoted(score.name)
    matcher = Matcher(flag_of(aspect))
    passages = tuple(
        evidence.excerpt(
            f"{wording.number(sentiment, 2, True)} · " * scored + tables.target_text(w, problem, row),
            sentence,
            [(start, end, "accent") for start, end in matcher.spans(sentence)],
            200,
        )
        for row, sentence, sentiment in score.talk.examples
    )
    return Passages(
        f"Sentences about {name}{', from negative to positive' * scored}"
        if passages
        else f"No text mentions {name}",
        passages,
        id="sentences",
    )


def _split(w: Workspace, by: str, response: Response, score: Score, progress: Progress) -> Grid:
    """Each group's texts that mention the aspect, against all of that group's texts."""
    problem = tables.problem_of(w, progress)
    column = problem.table[by]
    groups = membership(column, progress).within(problem.rows)
    rows, proofs = [], []
    for value in groups.commonest(MOST_GROUPS):
        progress("Splitting by group", 0)
        members = groups.having(value)
        mentioning = np.intersect1d(members, score.talk.rows)
        average, own = response.average(mentioning), response.show(response.centre(members))
        share = wording.percent(average.count / len(members))
        rows.append((value, share, response.show(average.value), response.interval(average), own))
        proofs.append(replace(score.proof, title=f"{score.proof.title}: {value}", rows=mentioning))
    more = f" (the {MOST_GROUPS} largest groups)" * bool(np.count_nonzero(groups.sizes) > MOST_GROUPS)
    return Grid(
        f"{wording.capital(response.title)} for {wording.quoted(score.name)}, by {wording.quoted(column.title)}{more}",
        trs("group", "mention_it", "where_mentioned", "95_interval", "in_all_its_texts"),
        rows,
        frozenset(range(1, 5)),
        wide=0,
        evidence=proofs,
        id="groups",
    )
