"""A game: the student describes a bike that was dealt, and each model guesses its price from the words."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.datasets.cycleswap import FAULTS
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Action, Bar, Bars, Grid, Panel, Passage, Passages, tr, wording
from cycleswap_gui.panel.labels import trs
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.prediction import game, predicting, word_highlights
from cycleswap_gui.studies.prediction.game import LECTURE_WORDS, Bike, Player
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.game import Round

STARS = {"excellent": 5, "good": 4, "fair": 2, "poor": 1}
RULES = Passages(
    "",
    (
        Passage("1. Look", "You get a bike. Only you can see its condition."),
        Passage("2. Write", "Describe it for a buyer, in English and in your own words."),
        Passage("3. Compare", "Each model guesses the price from your words. Then you see the true price."),
    ),
    id="rules",
)
HIDE = "Hide"
TRAINING = (
    "Three models guess. One reads no text. One counts words, and has seen only the lecture's listings. "
    "One has learned from 3,000 different descriptions, and can also read words that it has not seen."
)


@dataclass(frozen=True, eq=False)
class GamePanel(Panel):
    bike: Bike | None = None
    facts: str = ""


def _dollars(value: float, signed: bool = False) -> wording.Cell:
    return wording.amount(value, "$", 0, signed)


def _to_describe(bike: Bike) -> Panel:
    """Stars and dates, so that the words for them are the student's own."""
    whole = STARS[bike.condition]
    scores = {"whole_bike": whole} | {
        f"part_with_{fault}": max(1, whole // 2) if fault in bike.has else max(whole, 3) for fault in FAULTS
    }
    facts = [f"{'★' * score:☆<5}   {tr(id)}" for id, score in scores.items()]
    facts += [tr(f"has_{care}") for care in ("serviced", "new_tyres") if care in bike.has]
    who = "You sell this bike in your shop" if bike.shop else "This is your own bike"
    return GamePanel(
        f"{who}. Describe it honestly for a buyer, in one to four sentences.",
        ((RULES,),),
        f"The models get only your words, the guide price ({_dollars(bike.guide)}) and the kind of seller.",
        bike=bike,
        facts="\n".join(facts),
    )


def _off(error: float) -> wording.Cell:
    if not round(error):
        return wording.Cell("exactly right", 0, "exactly right")
    return _dollars(abs(error)).followed_by(" too high" if error > 0 else " too low")


def _result(w: Workspace, played: Round, progress: Progress) -> Panel:
    (players, failures), ((bike,), inputs) = game.players(progress), game.dealt((played,), progress)
    found = {each: game.guesses(each.predictor, (played,), progress) for each in players}
    errors = {each: round(found[each].values[0]) - bike.price for each in players}
    lecture, closest = players[LECTURE_WORDS], min(players, key=lambda each: abs(errors[each]))
    chosen = next((each for each in players if each.place == w.looking.game.model), players[-1])

    def reading(player: Player) -> Passages:
        guess, explained = found[player], player.predictor.explain(inputs, 0, 0, progress)
        trust = (
            guess.warning(0)
            or f"It expects a price {predicting.range_text(preset, guess.low[0], guess.high[0])}."
        )
        text = (
            word_highlights.marked(preset, explained[0])
            if explained
            else Passage("", "It reads none of the words.")
        )
        title = f"{wording.quoted(player.label)} guesses {_dollars(guess.values[0])}"
        return Passages(title, (text, Passage(trust, "")), id="lecture" if player is lecture else "other")

    preset = catalog.lecture()
    (read,) = lecture.predictor.explain(inputs, 0, 0, progress)
    unseen = {
        wording.quoted(read.text[word.start : word.end].lower()): 0 for word in read.words if word.unseen
    }
    said = f"The true price is {_dollars(bike.price)}. "
    said += f"The closest model is {wording.quoted(closest.label)}: it is {_off(errors[closest])}."
    if closest is not lecture:
        said += f" The lecture's model is {_off(errors[lecture])}."
        if unseen:
            said += f" It has never seen {wording.joined(list(unseen), 3)}."
    bars = tuple(
        Bar(each.label, error, _off(error), each.tone, key=("model", each.place))
        for each, error in errors.items()
    )
    parts = [
        f"{_dollars(value, signed=True)} for {tr(f'worth_{fact}', condition=bike.condition)}"
        for fact, value in bike.dollars.items()
    ]
    title = f"True price {_dollars(bike.price)}: guide price {_dollars(bike.guide)}, {', '.join(parts)}"
    other = players[-1] if chosen is lecture else chosen
    return GamePanel(
        said,
        (
            (Bars(title, "guess minus true price ($)", bars, ("model", chosen.place), id="guesses"),),
            tuple(map(reading, dict.fromkeys([lecture, other]))),
        ),
        "Green words raise a guess and pink words lower it. The model has never seen the grey words. "
        "One round can be luck.",
        heights=(3, 2),
        warning=failures,
        bike=bike,
    )


def _is_more_than_luck(gains: Floats, writers: Indices, picked_from: int) -> bool:
    """One writer's listings are alike, so each writer counts once."""
    means = pd.Series(gains).groupby(writers).mean().to_numpy()
    if not claims.enough_rows(means, len(means)):
        return False
    margin = claims.margin(means.std(ddof=1) / np.sqrt(len(means)), len(means) - 1, picked_from)
    return claims.verdict(means.mean(), margin) == "better"


def _hide(listing: Round) -> Action:
    def change(w: Workspace) -> Workspace:
        assert w.game.pool
        return replace_at(w, "game.pool", w.game.pool.hiding(listing))

    return Action(HIDE, change)


def _scores(groups: tuple[tuple[Round, ...], ...], whose: str, can_hide: bool, progress: Progress) -> Panel:
    rounds = tuple(each for group in groups for each in group)
    (players, failures), bikes = game.players(progress), game.dealt(rounds, progress)[0]
    prices = np.array([bike.price for bike in bikes])
    values = {each: game.guesses(each.predictor, rounds, progress).values for each in players}
    errors = {each: np.abs(guessed - prices) for each, guessed in values.items()}
    means = {each: float(error.mean()) for each, error in errors.items()}
    lecture, best = players[LECTURE_WORDS], min(players, key=means.__getitem__)
    said = f"On {whose}, the lecture's model has an average error of {_dollars(means[lecture])}."
    if best is lecture:
        said += " No other model does better."
    else:
        writers = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        sure = _is_more_than_luck(errors[lecture] - errors[best], writers, len(players) - 1)
        said += f" {wording.quoted(best.label)} has {_dollars(means[best])}."
        said += " That is more than luck." if sure else " That could be luck."
    bars = tuple(Bar(each.label, mean, _dollars(mean), each.tone) for each, mean in means.items())
    shown = (lecture, players[-1])
    rows: list[tuple[str, ...]] = [
        (
            wording.clipped(each.text, 300),
            bike.condition,
            *map(_dollars, (bike.price, *(values[player][n] for player in shown))),
        )
        for n, (each, bike) in enumerate(zip(rounds, bikes, strict=True))
    ]
    headers = (*trs("game_listing", "true_condition", "true_price"), *(each.label for each in shown))
    if can_hide:
        headers, rows = (*headers, ""), [(*row, HIDE) for row in rows]
    listings = Grid(
        "",
        headers,
        rows,
        frozenset({2, 3, 4}),
        wide=0,
        keys=[("listing", n) for n in range(len(rows))],
        actions=[_hide(each) for each in rounds] if can_hide else (),
        id="listings",
    )
    return GamePanel(
        said,
        ((Bars("", "average error (MAE, $), lower is better", bars, id="errors"),), (listings,)),
        TRAINING,
        hint="Click a listing to see what the models understood.",
        warning=failures,
    )


def study(w: Workspace, progress: Progress) -> Panel:
    looking, pool = w.looking.game, w.game.pool
    page = w.game.page(looking)
    if page == "round":
        if not w.game.rounds:
            return GamePanel("Can a model find a bike's price from your own words?", ((RULES,),), TRAINING)
        last = w.game.rounds[-1]
        return _result(w, last, progress) if last.guessed else _to_describe(game.bike_of(last.bike))

    groups = pool.shown if pool and page == "class" else tuple((each,) for each in w.game.played)
    rounds = [each for group in groups for each in group]
    if 0 <= looking.listing < len(rounds):
        return _result(w, rounds[looking.listing], progress)
    if not (pool and page == "class"):
        return _scores(groups, f"your {wording.counted(len(rounds), 'listing')}", False, progress)

    # The class sees this, and a file's name can hold a student's name or ID.
    left_out = (
        f"{wording.counted(len(pool.left_out), 'file was', 'files were')} left out." if pool.left_out else ""
    )
    if not rounds:
        return GamePanel(
            "No listings were found. Each student must finish a round, and then save the workspace.",
            note=left_out,
        )
    whose = f"{wording.counted(len(rounds), 'listing')} by {wording.counted(len(groups), 'student')}"
    panel = _scores(groups, whose, True, progress)
    return replace(panel, note=f"{panel.note} {left_out}".strip())
