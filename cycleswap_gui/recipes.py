"""Edits to the comparison's list of recipes. Imports nothing heavy."""

from itertools import count

from msgspec.structs import replace

from cycleswap_gui.workspace import Recipe, Workspace, changed, swapped


def describe(recipe: Recipe) -> str:
    """A name from what is switched on."""
    sentiment = "sentiment" if recipe.scope == "whole" else f"{recipe.scope} sentence"
    parts = {
        sentiment
        + (
            "" if recipe.scorer == "vader" else f" ({recipe.scorer.replace('vader', 'VADER')})"
        ): recipe.sentiment,
        "length": recipe.length,
        "flags": recipe.keywords and recipe.flags,
        f"{recipe.picked} keywords": recipe.keywords and recipe.picked,
        "words and pairs" if recipe.pairs else "bag of words": recipe.counts,
        "TF-IDF of pairs" if recipe.pairs else "TF-IDF": recipe.tfidf,
        f"{recipe.components} components": recipe.components,
        f"{recipe.topics} topics": recipe.topics,
    }
    name = " + ".join(part for part, on in parts.items() if on) or "no text"
    return name[0].upper() + name[1:] + (", archived" if recipe.archived else "")


def selected(w: Workspace, index: int) -> Workspace:
    return changed(w, "looking.model", index)


def added(w: Workspace, recipe: Recipe, after: int | None = None) -> Workspace:
    """The recipe joins the comparison, selected, under a name that no other has."""
    base, taken = recipe.name.strip() or describe(recipe), {each.name for each in w.recipes}
    name = next(name for n in count(1) if (name := base if n == 1 else f"{base} {n}") not in taken)
    place = len(w.recipes) if after is None else after + 1
    return selected(
        replace(w, recipes=(*w.recipes[:place], replace(recipe, name=name), *w.recipes[place:])), place
    )


def updated(w: Workspace, index: int, recipe: Recipe) -> Workspace:
    return selected(replace(w, recipes=swapped(w.recipes, index, recipe)), index)


def removed(w: Workspace, index: int) -> Workspace:
    return selected(replace(w, recipes=swapped(w.recipes, index)), -1)


def moved(w: Workspace, index: int, step: int) -> Workspace:
    recipes = list(w.recipes)
    recipes.insert(index + step, recipes.pop(index))
    return selected(replace(w, recipes=tuple(recipes)), index + step)


def namesake(w: Workspace) -> int | None:
    """The recipe that the draft would update: the one with its name."""
    return next(
        (n for n, recipe in enumerate(w.recipes) if recipe.name and recipe.name == w.draft.name), None
    )
