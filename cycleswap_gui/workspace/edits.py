"""Reading a workspace, and making changed copies of it."""

from collections.abc import Collection
from typing import Any, TypeVar

from msgspec import Struct, structs

from cycleswap_gui.workspace.data import Imported
from cycleswap_gui.workspace.models import TUNED, Recipe
from cycleswap_gui.workspace.settings import Workspace

S = TypeVar("S", bound=Struct)
T = TypeVar("T")


def replace_at(struct: S, path: str, value: Any) -> S:
    """A copy with the field at a dotted path, such as "draft.length", set to `value`."""
    field, _, rest = path.partition(".")
    if rest:
        value = replace_at(getattr(struct, field), rest, value)
    return structs.replace(struct, **{field: value})


def usual_recipe(w: Workspace, name: str = "", **features: Any) -> Recipe:
    """A recipe with these `features`, for a model that a view makes by itself. It is tuned if the workspace is."""
    usual = TUNED if w.tuned else Recipe()
    return structs.replace(usual, name=name, chinese_words=w.draft.chinese_words, **features)


def untuned(w: Workspace) -> Workspace:
    """A copy with scikit-learn's defaults in place of those that an opened table starts with.

    Alpha is used as it is set, every row has the same weight, the split is plain, a prediction may have any
    value, and Chinese is not cut into words.
    """
    plain = {"tuned": False, "spare_others": False, "learner": "auto", "chinese_words": False}
    recipes = tuple(structs.replace(recipe, balanced=bool(recipe.balanced), **plain) for recipe in w.recipes)
    by = "random" if w.split.by == "stratified" else w.split.by
    split = structs.replace(w.split, by=by, copies_together=False)
    return structs.replace(w, recipes=recipes, split=split, never_negative=False, tuned=False)


def shown_text(w: Workspace, recipe: Recipe | None = None) -> str:
    """The column that a view about one text shows: the chosen one, if the recipe reads it."""
    names = recipe.texts(w.roles) if recipe else w.roles.texts
    return w.looking.text if w.looking.text in names else names[0]


def shown_text_alone(w: Workspace, **settings: Any) -> Recipe:
    """A recipe that reads no column but the one that is shown."""
    rest = tuple(name for name in w.roles.texts if name != shown_text(w))
    return Recipe(without=w.roles.others, without_texts=rest, **settings)


def others_of(w: Workspace, recipe: Recipe) -> list[str]:
    """The other columns (not texts) that this recipe reads."""
    return [name for name in w.roles.others if name not in recipe.without]


def with_format(w: Workspace, column: int, **fields: Any) -> Workspace:
    """A copy in which one column of an opened table is read another way. `fields` are those of `Format`."""
    assert isinstance(w.source, Imported)
    changed = structs.replace(w.source.formats[column], **fields)
    return replace_at(w, "source.formats", spliced(w.source.formats, column, changed))


def _as_text(w: Workspace, name: str) -> Workspace:
    """A copy in which a column is ready to be a text: it is no longer one of the other columns.

    If it was read as a category, it is now read as text, since a category merges "GREAT" with "great".
    """
    if isinstance(w.source, Imported) and name in w.source.cells.names:
        column = w.source.cells.names.index(name)
        if w.source.formats[column].kind == "category":
            w = with_format(w, column, kind="text")
    return replace_at(w, "roles.others", tuple(other for other in w.roles.others if other != name))


def with_text_role(w: Workspace, name: str) -> Workspace:
    """A copy in which this column is the main text, and so is not one of the further texts."""
    changed = replace_at(_as_text(w, name), "roles.text", name)
    return with_more_texts(changed, w.roles.more_texts)


def with_more_texts(w: Workspace, names: tuple[str, ...]) -> Workspace:
    """A copy with these text columns after the main one. None of them is still the archived text."""
    names = tuple(name for name in names if name != w.roles.text)
    if w.roles.archived in names:
        w = replace_at(w, "roles.archived", "")
    for name in names:
        w = _as_text(w, name)
    return replace_at(w, "roles.more_texts", names)


def without_columns(w: Workspace, names: Collection[str]) -> Workspace:
    """A copy in which these columns have no role, unless as the target or the main text, and do not decide the split."""
    emptied = {role: "" for role in ("group", "time", "archived") if getattr(w.roles, role) in names}
    roles = structs.replace(
        w.roles,
        others=tuple(name for name in w.roles.others if name not in names),
        more_texts=tuple(name for name in w.roles.more_texts if name not in names),
        **emptied,
    )
    still_apart = set(w.split.apart) - set(emptied)
    return structs.replace(w, roles=roles, split=w.split.keeping(still_apart))


def spliced(items: tuple[T, ...], index: int, *new: T) -> tuple[T, ...]:
    """A copy with the item at `index` replaced by any number of others."""
    return (*items[:index], *new, *items[index + 1 :])
