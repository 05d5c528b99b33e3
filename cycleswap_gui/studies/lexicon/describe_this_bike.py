"""A game: the student describes a bike that was dealt, and each model guesses its price from the words."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.datasets.cycleswap import FAULTS
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Action, Bar, Bars, Grid, Panel, Passage, Passages, tr, wording
from cycleswap_gui.panel.labels import trs
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.prediction import game, predicting, word_highlights
from cycleswap_gui.studies.prediction.game import LECTURE_WORDS, Bike, Player
from cycleswap_gui.studies.prediction.predicting import Predictions
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.game import Pool, Round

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
ByWriter = tuple[tuple[Round, ...], ...]
"""Listings in groups that the significance test counts once each: a class's by student, one's own singly."""


@dataclass(frozen=True, eq=False)
class GamePanel(Panel):
    """The result, with the bike to draw and the lines of facts that stand beside it."""

    bike: Bike | None = None
    facts: str = ""


def study(w: Workspace, progress: Progress) -> Panel:
    """Show the current round, the scores on the student's or the class's listings, or one selected listing's round."""
    page = w.game.page(w.looking.game)
    if page == "round":
        return _current_round(w, progress)
    pool = w.game.pool if page == "class" else None
    by_writer = pool.shown if pool else tuple((played,) for played in w.game.played)
    rounds = [played for group in by_writer for played in group]
    selected = w.looking.game.listing
    if 0 <= selected < len(rounds):
        return _result(w, rounds[selected], progress)
    if pool:
        return _class_scores(pool, progress)
    return _scores(by_writer, f"your {wording.counted(len(rounds), 'listing')}", progress, can_hide=False)


def _dollars(value: float, signed: bool = False) -> wording.Cell:
    return wording.amount(value, "$", 0, signed)


def _current_round(w: Workspace, progress: Progress) -> Panel:
    """Show the rules, the bike to describe, or the result, by how far the student has got."""
    if not w.game.rounds:
        return GamePanel("Can a model find a bike's price from your own words?", ((RULES,),), TRAINING)
    last = w.game.rounds[-1]
    if last.guessed:
        return _result(w, last, progress)
    return _to_describe(game.bike_of(last.bike))


def _to_describe(bike: Bike) -> Panel:
    """Show a bike to describe. Its facts are stars and dates, so that the words for them are the student's own."""
    overall = STARS[bike.condition]
    stars = {"whole_bike": overall}
    for fault in FAULTS:
        # A part with a fault gets one or two stars, and any other part at least three.
        stars[f"part_with_{fault}"] = max(1, overall // 2) if fault in bike.has else max(overall, 3)
    facts = [f"{('★' * count).ljust(5, '☆')}   {tr(id)}" for id, count in stars.items()]
    facts += [tr(f"has_{care}") for care in ("serviced", "new_tyres") if care in bike.has]
    seller = "You sell this bike in your shop." if bike.shop else "This is your own bike."
    return GamePanel(
        f"{seller} Describe it honestly for a buyer, in one to four sentences.",
        ((RULES,),),
        f"The models get only your words, the guide price ({_dollars(bike.guide)}) and the kind of seller.",
        bike=bike,
        facts="\n".join(facts),
    )


def _error_text(error: float) -> wording.Cell:
    """Write a guess minus the true price, such as "$40 too high"."""
    if not round(error):
        return wording.Cell("exactly right", 0, "exactly right")
    return _dollars(abs(error)).followed_by(" too high" if error > 0 else " too low")


def _result(w: Workspace, played: Round, progress: Progress) -> Panel:
    """Show one round's true price and each model's error, and what two of the models made of the words."""
    players, warning = game.players(progress)
    (bike,), inputs = game.dealt((played,), progress)
    guesses = {player: game.guesses(player.predictor, (played,), progress) for player in players}
    errors = {player: round(guess.values[0]) - bike.price for player, guess in guesses.items()}
    lecture = players[LECTURE_WORDS]
    selected = next((player for player in players if player.place == w.looking.game.model), players[-1])
    other = players[-1] if selected is lecture else selected
    readings = [_reading(lecture, guesses[lecture], inputs, "lecture", progress)]
    if other is not lecture:
        readings.append(_reading(other, guesses[other], inputs, "other", progress))

    bars = tuple(
        Bar(player.label, error, _error_text(error), player.tone, key=("model", player.place))
        for player, error in errors.items()
    )
    chart = Bars(
        _price_sum(bike), "guess minus true price ($)", bars, ("model", selected.place), id="guesses"
    )
    return GamePanel(
        _round_headline(bike, errors, lecture, _unseen_words(lecture, inputs, progress)),
        ((chart,), tuple(readings)),
        "Green words raise a guess and pink words lower it. The model has never seen the grey words. "
        "One round can be luck.",
        heights=(3, 2),
        warning=warning,
        bike=bike,
    )


def _price_sum(bike: Bike) -> str:
    """Write how the true price adds up from the guide price and the bike's facts."""
    parts = [
        f"{_dollars(value, signed=True)} for {tr(f'worth_{fact}', condition=bike.condition)}"
        for fact, value in bike.dollars.items()
    ]
    return f"True price {_dollars(bike.price)}: guide price {_dollars(bike.guide)}, {', '.join(parts)}"


def _unseen_words(player: Player, inputs: Inputs, progress: Progress) -> list[str]:
    """Return the different words of the listing that a model has never seen, in quotes."""
    (explanation,) = player.predictor.explain(inputs, 0, 0, progress)
    words = [explanation.text[word.start : word.end].lower() for word in explanation.words if word.unseen]
    return list(dict.fromkeys(map(wording.quoted, words)))


def _round_headline(bike: Bike, errors: dict[Player, float], lecture: Player, unseen: list[str]) -> str:
    """Give the true price and the closest model. If that is not the lecture's, say what the lecture's missed."""
    closest = min(errors, key=lambda player: abs(errors[player]))
    sentences = [
        f"The true price is {_dollars(bike.price)}.",
        f"The closest model is {wording.quoted(closest.label)}: it is {_error_text(errors[closest])}.",
    ]
    if closest is not lecture:
        sentences.append(f"The lecture's model is {_error_text(errors[lecture])}.")
        if unseen:
            sentences.append(f"It has never seen {wording.joined(unseen, 3)}.")
    return " ".join(sentences)


def _reading(player: Player, guess: Predictions, inputs: Inputs, id: str, progress: Progress) -> Passages:
    """Return what one model made of the listing: its words' effects, and then its warning or its range."""
    w = catalog.lecture()
    explanations = player.predictor.explain(inputs, 0, 0, progress)
    listing = Passage("", "It reads none of the words.")
    if explanations:
        listing = word_highlights.highlighted(w, explanations[0])
    remark = (
        guess.warning(0) or f"It expects a price {predicting.range_text(w, guess.low[0], guess.high[0])}."
    )
    title = f"{wording.quoted(player.label)} guesses {_dollars(guess.values[0])}"
    return Passages(title, (listing, Passage(remark, "")), id=id)


def _class_scores(pool: Pool, progress: Progress) -> Panel:
    """Show the scores on the class's listings.

    The class sees this, and a file's name can hold a student's name or ID. So left-out files are only counted.
    """
    left_out = ""
    if pool.left_out:
        left_out = f"{wording.counted(len(pool.left_out), 'file was', 'files were')} left out."
    listing_count = sum(map(len, pool.shown))
    if not listing_count:
        return GamePanel(
            "No listings were found. Each student must finish a round, and then save the workspace.",
            note=left_out,
        )
    whose = f"{wording.counted(listing_count, 'listing')} by {wording.counted(len(pool.shown), 'student')}"
    panel = _scores(pool.shown, whose, progress, can_hide=True)
    return replace(panel, note=f"{panel.note} {left_out}".strip())


def _scores(by_writer: ByWriter, whose: str, progress: Progress, can_hide: bool) -> Panel:
    """Show each model's mean absolute error on these listings, above a table of them."""
    rounds = tuple(played for group in by_writer for played in group)
    players, warning = game.players(progress)
    bikes, _ = game.dealt(rounds, progress)
    prices = np.array([bike.price for bike in bikes])
    guesses = {player: game.guesses(player.predictor, rounds, progress).values for player in players}
    errors = {player: np.abs(guessed - prices) for player, guessed in guesses.items()}
    bars = tuple(
        Bar(player.label, float(error.mean()), _dollars(error.mean()), player.tone)
        for player, error in errors.items()
    )
    readers = {player: guesses[player] for player in players[LECTURE_WORDS:]}
    return GamePanel(
        _scores_headline(whose, errors, players[LECTURE_WORDS], by_writer),
        (
            (Bars("", "average error (MAE, $), lower is better", bars, id="errors"),),
            (_listings(rounds, bikes, readers, can_hide),),
        ),
        TRAINING,
        hint="Click a listing to see what the models understood.",
        warning=warning,
    )


def _scores_headline(whose: str, errors: dict[Player, Floats], lecture: Player, by_writer: ByWriter) -> str:
    """Give the lecture's average error and the best model's, and whether their difference is more than luck."""
    best = min(errors, key=lambda player: errors[player].mean())
    of_lecture = (
        f"On {whose}, the lecture's model has an average error of {_dollars(errors[lecture].mean())}."
    )
    if best is lecture:
        return f"{of_lecture} No other model does better."
    of_best = f"{wording.quoted(best.label)} has {_dollars(errors[best].mean())}."
    writers = np.repeat(np.arange(len(by_writer)), [len(group) for group in by_writer])
    if _is_more_than_luck(errors[lecture] - errors[best], writers, len(errors) - 1):
        return f"{of_lecture} {of_best} That is more than luck."
    return f"{of_lecture} {of_best} That could be luck."


def _is_more_than_luck(gains: Floats, writers: Indices, picked_from: int) -> bool:
    """Return whether the mean gain is above 0, by a t test with a correction for the number of models tried.

    One writer's listings are alike, so each writer's mean counts once.
    """
    means = pd.Series(gains).groupby(writers).mean().to_numpy()
    if not claims.enough_rows(means, len(means)):
        return False
    margin = claims.margin(means.std(ddof=1) / np.sqrt(len(means)), len(means) - 1, picked_from)
    return claims.verdict(means.mean(), margin) == "better"


def _listings(
    rounds: tuple[Round, ...], bikes: list[Bike], guesses: dict[Player, Floats], can_hide: bool
) -> Grid:
    """Return the table of listings, each with its true condition and price, and these models' guesses."""
    headers = [*trs("game_listing", "true_condition", "true_price"), *(player.label for player in guesses)]
    numeric = frozenset(range(2, len(headers)))
    if can_hide:
        headers.append("")
    rows = []
    for index, (played, bike) in enumerate(zip(rounds, bikes, strict=True)):
        cells = [wording.clipped(played.text, 300), bike.condition, _dollars(bike.price)]
        cells += [_dollars(guessed[index]) for guessed in guesses.values()]
        if can_hide:
            cells.append(HIDE)
        rows.append(tuple(cells))
    return Grid(
        "",
        tuple(headers),
        rows,
        numeric,
        wide=0,
        keys=[("listing", index) for index in range(len(rows))],
        actions=[_hide(played) for played in rounds] if can_hide else (),
        id="listings",
    )


def _hide(listing: Round) -> Action:
    """Return the link that takes one listing out of the class's results."""

    def change(w: Workspace) -> Workspace:
        assert w.game.pool
        return replace_at(w, "game.pool", w.game.pool.hiding(listing))

    return Action(HIDE, change)
