"""One step from each workspace format to the next. Saved files and recovery copies both pass through here.

A step changes the stored JSON in place. It never uses today's structs or defaults, since those go on changing.
Stored work keeps its tables, settings, answers and words, and is then calculated with today's methods.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

import msgspec

Stored = dict[str, Any]

FORMAT_1_LEAK_KINDS = 5
"""Format 1 planted only the leaks on the first five cards of a hunt's deck."""
DECK_SIZE = 10
SEED_COUNT = 2**31


def _from_1(workspace: Stored) -> None:
    """Turn format 1 into format 2."""
    # Format 1 knew a lesson and a choice only by their words. Those words are their ids.
    for answer in workspace.get("answers", ()):
        answer |= {"lesson_title": answer["lesson"], "choice": answer["answer"]}
    hunt = workspace.get("leakage", {}).get("hunt")
    if hunt:
        hunt["all_kinds"] = False  # format 2's name for a round that was dealt as in format 1
    workspace["student"] = {"name": "", "id": ""}
    # It cut Chinese into characters and their pairs. That is a setting on screen, and the names that the user gave
    # to topics depend on it, so it stays. Built-in data sets have no Chinese.
    if "formats" in workspace["source"]:
        for settings in (
            *workspace["recipes"],
            workspace["draft"],
            workspace["lexicon"],
            workspace["explore"],
        ):
            settings["chinese_words"] = False


def _from_2(workspace: Stored) -> None:
    """Turn format 2 into format 3."""
    # Format 2 did not say whether a workspace is tuned. An opened table was, if a model had an opened table's defaults.
    is_table = "formats" in workspace["source"]
    workspace["tuned"] = is_table and any(
        recipe.get("balanced", False) is None for recipe in workspace["recipes"]
    )
    _remove_switches(workspace)
    # A lesson's steps, and an answer's record of the screen, have settings too.
    if workspace.get("lesson"):
        workspace["lesson"] = _edited_json(workspace["lesson"], _remove_switches_from_lesson)
    for answer in workspace.get("answers", ()):
        answer["version"] = "0.2.0"  # the only release that wrote this format
        if answer.get("set_up"):
            answer["set_up"] = _edited_json(answer["set_up"], _remove_switches_from_step)


def _edited_json(text: str, edit: Callable[[Stored], None]) -> str:
    """Return a JSON text after `edit` has changed it. A damaged text stays as it is, for its reader to report."""
    with suppress(msgspec.MsgspecError, AttributeError, KeyError, TypeError, ValueError):
        stored = msgspec.json.decode(text)
        edit(stored)
        return msgspec.json.encode(stored).decode()
    return text


def _remove_switches_from_lesson(lesson: Stored) -> None:
    """Remove format 2's switches from every step of a lesson."""
    for step in lesson["step"]:
        _remove_switches_from_step(step)


def _remove_switches_from_step(step: Stored) -> None:
    """Remove format 2's switches from the settings of one step of a lesson."""
    _remove_switches(step.get("set", {}))
    _remove_switches({"recipes": step.get("add", ())})


def _remove_switches(settings: Stored) -> None:
    """Remove the hidden switches with which format 2 repeated the results of format 1.

    `settings` has some or all of a workspace's keys.
    """
    for table in (settings.get("source"), settings.get("new_rows")):
        for column_format in (table or {}).get("formats", ()):
            column_format.pop("phrases", None)
    for recipe in (*settings.get("recipes", ()), settings.get("draft", {})):
        for flag in recipe.get("flags", ()):
            flag.pop("chinese_words", None)
    leakage = settings.get("leakage", {})
    hunt = leakage.get("hunt") or {}
    for fix in (*leakage.get("fixes", ()), *hunt.get("fixes", ())):
        fix.pop("whole_words", None)
    if not hunt.pop("all_kinds", True):
        hunt["seed"] = _seed_for_the_same_leak(hunt["seed"])


def _seed_for_the_same_leak(old_seed: int) -> int:
    """Return a seed that now deals the leak hunt that `old_seed` dealt in format 1.

    A saved answer is judged against the leak that its seed deals, so the kind of leak must not change. The added note
    and label stay the same too, because the round's saved fixes quote them. The seed itself is kept if it still fits.
    """
    from numpy.random import default_rng  # late: only such a round needs NumPy here

    def card(seed: int) -> int:
        return int(default_rng(seed // DECK_SIZE).permutation(DECK_SIZE)[seed % DECK_SIZE])

    def note_and_label(seed: int) -> tuple[int, int]:
        rng = default_rng(seed)
        return int(rng.integers(4)), int(rng.integers(3))

    old_card = card(old_seed) % FORMAT_1_LEAK_KINDS
    old_words = note_and_label(old_seed)
    seeds = (seed % SEED_COUNT for seed in count(old_seed))
    return next(seed for seed in seeds if card(seed) == old_card and note_and_label(seed) == old_words)


STEPS = (_from_1, _from_2)
FORMAT = len(STEPS) + 1


def upgrade(workspace: Stored, stored_format: int) -> None:
    """Bring a workspace's JSON from the format in which it was stored to today's, in place."""
    for step in STEPS[stored_format - 1 :]:
        step(workspace)
