"""The one place that decides whether a model carries the leak mark."""

from cycleswap_gui.workspace import Recipe, Workspace, others_of, text_of
from cycleswap_gui.workspace.leakage import Ruling


def _affects(w: Workspace, ruling: Ruling, recipe: Recipe) -> bool:
    if ruling.check in ("group", "time"):
        return w.split.by != ruling.check or getattr(w.roles, ruling.check) != ruling.column
    return (recipe.has_text and ruling.column == text_of(w, recipe)) or ruling.column in others_of(w, recipe)


def leaks(w: Workspace, recipe: Recipe) -> bool:
    """A student's answers mark the models that they affect. Archived text leaks until it is cleared or fixed."""
    rulings = w.leakage.all_rulings
    if any(ruling.leaks and _affects(w, ruling, recipe) for ruling in rulings):
        return True
    cleared = [ruling.column for ruling in rulings if ruling.check == "phrase" and not ruling.leaks]
    stripped = [fix.column for fix in w.leakage.all_fixes if fix.action == "strip"]
    return recipe.archived and w.roles.archived not in cleared + stripped
