"""One step from each workspace format to the next. Saved files and recovery copies both pass through here.

A step changes the stored JSON in place. It never uses today's structs or defaults, since those go on changing.
"""

from typing import Any

Stored = dict[str, Any]


def _from_1(workspace: Stored) -> None:
    """Format 1 knew a lesson and a choice only by their words. Those words are their ids."""
    for answer in workspace.get("answers", ()):
        answer |= {"lesson_title": answer["lesson"], "choice": answer["answer"]}
    leakage = workspace.get("leakage", {})
    for fix in (*leakage.get("fixes", ()), *(leakage.get("hunt") or {}).get("fixes", ())):
        fix["whole_words"] = fix["action"] in ("drop", "split")  # those read no words
    if hunt := leakage.get("hunt"):
        hunt["all_kinds"] = False
    workspace["student"] = {"name": "", "id": ""}
    # It could not read "4 out of 5" or a range as a number. Such rows stay out, so the scores stay the same.
    for column in workspace["source"].get("formats", ()):
        column["phrases"] = False
    # It had no Chinese words, only characters and their pairs. Built-in data sets have no Chinese.
    if "formats" in workspace["source"]:
        recipes = [*workspace["recipes"], workspace["draft"]]
        flags = [flag for recipe in recipes for flag in recipe["flags"]]
        for settings in (*recipes, *flags, workspace["lexicon"], workspace["explore"]):
            settings["chinese_words"] = False


def _from_2(workspace: Stored) -> None:
    """Format 2 did not say whether a workspace is tuned. An opened table was, if a model had an opened table's defaults."""
    is_table = "formats" in workspace["source"]
    workspace["tuned"] = is_table and any(
        recipe.get("balanced", False) is None for recipe in workspace["recipes"]
    )
    for answer in workspace.get("answers", ()):
        answer["version"] = "0.2.0"  # the only release that wrote this format


STEPS = (_from_1, _from_2)
FORMAT = len(STEPS) + 1


def upgrade(workspace: Stored, stored_format: int) -> None:
    for step in STEPS[stored_format - 1 :]:
        step(workspace)
