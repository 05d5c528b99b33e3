"""A recipe for each kind of feature, so that tests can run over them all."""

from cycleswap_gui.workspace import Flag, Recipe


def recipe_of(kind):
    on = True if getattr(Recipe(), kind) is False else 3
    return Recipe(kind, flags=(Flag("worn", "rust, scratch"),), picked=3, **{kind: on})
