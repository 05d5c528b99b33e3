"""Edits to the comparison's list of recipes."""

from hashlib import blake2s
from itertools import count

import msgspec
from msgspec.structs import asdict, replace

from cycleswap_gui.workspace import Generated, Recipe, Workspace, replace_at, spliced
from cycleswap_gui.workspace.models import MEANING


def describe(recipe: Recipe) -> str:
    """A name from what is switched on."""
    name = " + ".join(filter(None, (kind.describe(recipe) for kind in recipe.features.values()))) or "no text"
    name += f", without {', '.join(recipe.without_texts)}" * bool(recipe.without_texts and recipe.has_text)
    return name[0].upper() + name[1:] + (", archived" if recipe.archived else "")


def selected(w: Workspace, index: int) -> Workspace:
    return replace_at(w, "looking.model", index)


def added(w: Workspace, recipe: Recipe, after: int | None = None) -> Workspace:
    """The recipe joins the comparison, selected, under a name that no other has."""
    base, taken = recipe.name.strip() or describe(recipe), {each.name for each in w.recipes}
    name = next(name for n in count(1) if (name := base if n == 1 else f"{base} {n}") not in taken)
    place = len(w.recipes) if after is None else after + 1
    return selected(
        replace(w, recipes=(*w.recipes[:place], replace(recipe, name=name), *w.recipes[place:])), place
    )


def with_meaning(w: Workspace, recipe: Recipe = MEANING) -> Workspace:
    """The model "Meaning", selected. It is not added twice."""
    same = [n for n, each in enumerate(w.recipes) if each.meaning and each.name == recipe.name]
    return selected(w, same[0]) if same else added(w, recipe)


def _fingerprint(thing: object) -> str:
    return blake2s(msgspec.json.encode(thing), digest_size=6).hexdigest()


def _without(struct: object, *names: str) -> dict[str, object]:
    return {name: value for name, value in msgspec.to_builtins(struct).items() if name not in names}


def _trial(w: Workspace, recipe: Recipe) -> tuple[str, str]:
    """The test set and the recipe. Only settings that differ from the default count, and no name does."""
    source, usual = w.source, asdict(Recipe(recipe.name))
    rows = (
        _without(source, "cleaning")
        if isinstance(source, Generated)
        else (source.name, source.sample, source.seed)
    )
    # Cleaning leaves the test rows as they are. Saved fingerprints lack the later settings, so these count only if set.
    later = {"new_groups": False, "test_share": 0.25, "copies_together": False}
    split = {key: value for key, value in asdict(w.split).items() if key not in later or value != later[key]}
    settings = {name: value for name, value in asdict(recipe).items() if value != usual[name]}
    return _fingerprint((rows, w.roles.target, split)), _fingerprint(settings)


def tried(w: Workspace) -> int:
    """How many different recipes the comparison has held, with this test set."""
    now, test_set = {_trial(w, recipe) for recipe in w.recipes}, _trial(w, w.recipes[0])[0]
    return len(now | {trial for trial in w.leakage.tried if trial[0] == test_set})


def _replaced(w: Workspace, index: int, *new: Recipe) -> Workspace:
    """A recipe that leaves the comparison still counts as tried."""
    old, after = _trial(w, w.recipes[index]), replace(w, recipes=spliced(w.recipes, index, *new))
    if old in w.leakage.tried or any(old == _trial(w, recipe) for recipe in after.recipes):
        return after
    return replace_at(after, "leakage.tried", (*w.leakage.tried, old))


def updated(w: Workspace, index: int, recipe: Recipe) -> Workspace:
    return selected(_replaced(w, index, recipe), index)


def removed(w: Workspace, index: int) -> Workspace:
    return selected(_replaced(w, index), -1)


def moved(w: Workspace, index: int, step: int) -> Workspace:
    recipes = list(w.recipes)
    recipes.insert(index + step, recipes.pop(index))
    return selected(replace(w, recipes=tuple(recipes)), index + step)


def namesake(w: Workspace) -> int | None:
    """The recipe that the draft would update: the one with its name."""
    return next(
        (n for n, recipe in enumerate(w.recipes) if recipe.name and recipe.name == w.draft.name), None
    )
