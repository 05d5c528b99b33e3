"""The one place that decides whether a model carries the leak mark."""

from cycleswap_gui.workspace import Recipe, Workspace


def leaks(w: Workspace, recipe: Recipe) -> bool:
    return recipe.archived
