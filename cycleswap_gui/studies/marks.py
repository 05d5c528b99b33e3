"""The one place that decides whether a model carries the leak mark. Imports nothing heavy."""

from cycleswap_gui.workspace import Recipe, Workspace
from cycleswap_gui.workspace.leakage import Ruling


def _affects(w: Workspace, ruling: Ruling, recipe: Recipe) -> bool:
    if ruling.check in ("group", "time"):
        return w.split.by != ruling.check or getattr(w.roles, ruling.check) != ruling.column
    text = w.roles.archived if recipe.archived else w.roles.text
    return (recipe.has_text and ruling.column == text) or (
        ruling.column in w.roles.others and ruling.column not in recipe.without
    )


def leaks(w: Workspace, recipe: Recipe) -> bool:
    """A student's answers mark the models that they affect. Archived text leaks until an answer clears it."""
    rulings = w.leakage.all_rulings
    if any(ruling.leaks and _affects(w, ruling, recipe) for ruling in rulings):
        return True
    return recipe.archived and not any(
        ruling.check == "phrase" and ruling.column == w.roles.archived for ruling in rulings
    )
