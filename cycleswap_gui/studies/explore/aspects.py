"""Aspects: a scorecard of what the texts mention, and what to look at first."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.content.aspects import presets
from cycleswap_gui.engine.explore.aspects import AspectMentions, aspect_mentions, flag_of, usual_aspects
from cycleswap_gui.engine.explore.groups import Mean, membership
from cycleswap_gui.engine.flags import Matcher
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Evidence, Grid, Passages, trs, wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import evidence, tables
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.shared import Choices, ExplorePanel, Response
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.explore import Aspect

MOST_GROUPS = 50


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
    mean: Mean
    share: float
    pull: float
    """How far the texts that mention it move the overall mean from that of the other texts."""
    proof: Evidence


def aspects_of(w: Workspace, progress: Progress) -> tuple[Aspect, ...]:
    if w.explore.aspects is not None:
        return w.explore.aspects
    return usual_aspects(tables.problem_of(w, progress).corpus(progress), progress)


def _talk(w: Workspace, aspect: Aspect, progress: Progress) -> AspectMentions:
    problem, scoring = tables.problem_of(w, progress), Scoring.of("vader", w.lexicon)
    return aspect_mentions(aspect.words, problem.corpus(progress), problem.rows, scoring, progress)


def scorecard(w: Workspace, response: Response, progress: Progress) -> list[Score]:
    rows, listed = tables.problem_of(w, progress).rows, aspects_of(w, progress)
    overall, scores = response.mean(rows).value, []
    for n, aspect in enumerate(listed):
        talk = _talk(w, aspect, part(progress, "Reading sentences", n, len(listed)))
        mean, name = response.mean(talk.rows), aspect.name.strip() or aspect.words.strip() or "(new)"
        others = len(rows) - mean.count
        pull = mean.count * (mean.value - overall) / others if mean.count and others else 0.0
        proof = Evidence(f"Texts that mention {wording.quoted(name)}", talk.rows, flag=flag_of(aspect))
        scores.append(Score(n, name, talk, mean, mean.count / len(rows), pull, proof))
    return scores


def study(w: Workspace, progress: Progress) -> AspectsPanel:
    problem, choices, listed = tables.problem_of(w, progress), Choices(), aspects_of(w, progress)
    response = Response.of(w, problem, choices)
    directions = [("higher", "Higher"), ("lower", "Lower"), ("neither", "Neither")]
    mere_words = w.explore.aspects is None and all(listed != preset.aspects for preset in presets())
    usual = "neither" if response.is_share or mere_words else "higher"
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
            "There is no scorecard yet.",
            warning=str(error),
            choices=choices,
            aspects=listed,
            selected=min(max(wanted, 0), len(listed) - 1),
        )

    overall = response.mean(problem.rows).value
    scores.sort(key=lambda each: (not each.mean.count, each.pull * (1 if better == "higher" else -1)))
    said, named = _headline(w, response, scores, overall, better)
    chosen = next((each for each in scores if each.index == wanted), named)
    bars = Bars(
        f"{wording.capital(response.title)} where it is mentioned",
        response.axis(overall),
        tuple(response.bar(each.name, each.mean, overall, each.index) for each in scores),
        chosen.index,
        id="gaps",
    )
    detail = (
        _split(w, by, response, chosen, progress)
        if by
        else _sentences(w, listed[chosen.index], chosen, progress)
    )
    interval = f"95% interval for {wording.quoted(chosen.name)}: {response.interval(chosen.mean)}." * (
        chosen.mean.count > 1
    )
    note = "Pull is how far its texts move the overall figure: a clue, not a cause."
    return AspectsPanel(
        said,
        ((bars, _grid(response, scores, chosen)), (detail,)),
        shared.noted(problem, interval, note),
        (5, 3),
        choices=choices,
        texts=chosen.proof,
        aspects=listed,
        selected=chosen.index,
    )


def _headline(
    w: Workspace, response: Response, scores: list[Score], overall: float, better: str
) -> tuple[str, Score]:
    """The aspect with the largest pull the wrong way, among those whose interval leaves the overall mean out."""
    if not any(each.mean.count for each in scores):
        return "No text mentions these aspects. Choose another word list, or type your own words.", scores[0]
    clear = [
        each
        for each in scores
        if each.mean.count >= shared.FEWEST_TO_NAME
        and (
            (each.mean.high < overall and better != "lower")
            or (each.mean.low > overall and better != "higher")
        )
    ]
    if not clear:
        way = {"higher": "lower", "lower": "higher"}.get(better, "different")
        return f"No aspect goes with a clearly {way} {response.title}.", scores[0]
    first = max(clear, key=lambda each: abs(each.pull))
    name = wording.quoted(first.name)
    return (
        f"{f'{name} stands out' if better == 'neither' else f'Fix {name} first'}: {wording.percent(first.share)} of "
        f"{tables.noun(w)} mention it, and their {response.title} is {response.show(first.mean.value, unit=True)} "
        f"against {response.show(overall)} overall.",
        first,
    )


def _grid(response: Response, scores: list[Score], chosen: Score) -> Grid:
    scale = 100 if response.is_share else 1
    largest = max(abs(each.pull) for each in scores) * scale
    decimals = int(np.clip(1 - np.floor(np.log10(largest)), 0, 6)) if largest else 0
    rows = [
        (
            each.name,
            wording.percent(each.share),
            wording.number(each.talk.sentiment, 2, True),
            wording.number(scale * each.pull, decimals, True),
        )
        for each in scores
    ]
    return Grid(
        "",
        trs("aspect", "texts", "sentiment", "pull"),
        rows,
        frozenset(range(1, 4)),
        wide=0,
        keys=[each.index for each in scores],
        evidence=[each.proof for each in scores],
        selected=chosen.index,
        id="scorecard",
    )


def _sentences(w: Workspace, aspect: Aspect, score: Score, progress: Progress) -> Passages:
    problem, matcher, name = (
        tables.problem_of(w, progress),
        Matcher(flag_of(aspect)),
        wording.quoted(score.name),
    )
    passages = tuple(
        evidence.excerpt(
            f"{wording.number(sentiment, 2, True)} · {tables.target_text(w, problem, row)}",
            sentence,
            [(start, end, "accent") for start, end in matcher.spans(sentence)],
            200,
        )
        for row, sentence, sentiment in score.talk.examples
    )
    return Passages(
        f"Sentences on {name}, from negative to positive" if passages else f"No text mentions {name}",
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
        mean, own = response.mean(mentioning), response.mean(members).value
        share = wording.percent(mean.count / len(members))
        rows.append((value, share, response.show(mean.value), response.interval(mean), response.show(own)))
        proofs.append(Evidence(f"{score.proof.title}: {value}", mentioning, flag=score.proof.flag))
    more = f" (the {MOST_GROUPS} largest groups)" * bool(np.count_nonzero(groups.sizes) > MOST_GROUPS)
    return Grid(
        f"{wording.capital(response.title)} for {wording.quoted(score.name)}, by {wording.clipped(column.title)}{more}",
        trs("group", "mention_it", "where_mentioned", "95_interval", "in_all_its_texts"),
        rows,
        frozenset(range(1, 5)),
        wide=0,
        evidence=proofs,
        id="groups",
    )
