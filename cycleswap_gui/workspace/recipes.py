"""Edits to the comparison's list of recipes."""

from hashlib import blake2s

import msgspec
from msgspec.structs import asdict, replace

from cycleswap_gui.workspace import Generated, Recipe, Split, Workspace, replace_at, spliced
from cycleswap_gui.workspace.models import MEANING

BEST_FOUND = "Best found"
"""The name of the model that “Find the best model” adds."""


def describe(recipe: Recipe) -> str:
    """A name for a recipe, made from the features that are switched on: "Sentiment + length"."""
    features = [kind.describe(recipe) for kind in recipe.features.values()]
    name = " + ".join(feature for feature in features if feature) or "no text"
    if recipe.without_texts and recipe.has_text:
        name += f", without {', '.join(recipe.without_texts)}"
    if recipe.archived:
        name += ", archived"
    return name[0].upper() + name[1:]


def selected(w: Workspace, index: int) -> Workspace:
    """A copy in which the model at `index` is selected; -1 is the best honest model."""
    return replace_at(w, "looking.model", index)


def _unused_name(w: Workspace, wanted: str) -> str:
    """`wanted` or, if a model has that name, the first free one of "wanted 2", "wanted 3" and so on."""
    taken = {recipe.name for recipe in w.recipes}
    name = wanted
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted} {number}"
    return name


def added(w: Workspace, recipe: Recipe, after: int | None = None) -> Workspace:
    """A copy with the recipe in the comparison, selected, under a name that no other has.

    It goes after the model at the index `after`, or else last.
    """
    named = replace(recipe, name=_unused_name(w, recipe.name.strip() or describe(recipe)))
    index = len(w.recipes) if after is None else after + 1
    return selected(replace(w, recipes=(*w.recipes[:index], named, *w.recipes[index:])), index)


def with_meaning(w: Workspace, recipe: Recipe = MEANING) -> Workspace:
    """A copy with the model "Meaning" selected. It is added only if it is not there yet."""
    for index, existing in enumerate(w.recipes):
        if existing.meaning and existing.name == recipe.name:
            return selected(w, index)
    return added(w, recipe)


def _fingerprint(thing: object) -> str:
    """A short hash of anything that can be written as JSON."""
    return blake2s(msgspec.json.encode(thing), digest_size=6).hexdigest()


def _test_set(w: Workspace) -> str:
    """A fingerprint of all that decides the test rows. Cleaning is not part of it, since it moves no row."""
    rows: object
    if isinstance(w.source, Generated):
        rows = {name: value for name, value in msgspec.to_builtins(w.source).items() if name != "cleaning"}
    else:
        rows = (w.source.name, w.source.sample, w.source.seed)
    split = asdict(w.split)
    # Fingerprints are saved. These settings count only when they are changed, so that files without them still match.
    for name in ("new_groups", "test_share", "copies_together"):
        if split[name] == getattr(Split(), name):
            del split[name]
    return _fingerprint((rows, w.roles.target, split))


def _trial(w: Workspace, recipe: Recipe) -> tuple[str, str]:
    """Fingerprints of the test set and of the recipe. Of the recipe, only settings that differ from the default count."""
    defaults = asdict(Recipe(recipe.name))
    settings = {name: value for name, value in asdict(recipe).items() if value != defaults[name]}
    return _test_set(w), _fingerprint(settings)


def tried(w: Workspace) -> int:
    """How many different recipes the comparison has held, with this test set."""
    test_set = _test_set(w)
    earlier = {trial for trial in w.leakage.tried if trial[0] == test_set}
    return len(earlier | {_trial(w, recipe) for recipe in w.recipes})


def _replaced(w: Workspace, index: int, *new: Recipe) -> Workspace:
    """A copy with `new` in place of the recipe at `index`. The recipe that leaves still counts as tried."""
    old = _trial(w, w.recipes[index])
    after = replace(w, recipes=spliced(w.recipes, index, *new))
    if old in w.leakage.tried or any(old == _trial(w, recipe) for recipe in after.recipes):
        return after
    return replace_at(after, "leakage.tried", (*w.leakage.tried, old))


def updated(w: Workspace, index: int, recipe: Recipe) -> Workspace:
    """A copy with this recipe in place of the one at `index`, and selected."""
    return selected(_replaced(w, index, recipe), index)


def removed(w: Workspace, index: int) -> Workspace:
    """A copy without the recipe at `index`."""
    return selected(_replaced(w, index), -1)


def moved(w: Workspace, index: int, step: int) -> Workspace:
    """A copy with the recipe at `index` moved `step` places down the list, and selected."""
    recipes = list(w.recipes)
    recipes.insert(index + step, recipes.pop(index))
    return selected(replace(w, recipes=tuple(recipes)), index + step)


def namesake(w: Workspace) -> int | None:
    """The index of the recipe that the draft would update: the one with its name."""
    return next(
        (n for n, recipe in enumerate(w.recipes) if recipe.name and recipe.name == w.draft.name), None
    )
