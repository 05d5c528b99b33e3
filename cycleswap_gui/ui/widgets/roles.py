"""The controls that say what a table's columns are for. The preview and the Data tab share them."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from cycleswap_gui.panel.outline import Field, Outline
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting, When
from cycleswap_gui.workspace import Imported, Kind, Workspace, replace_at, with_format, with_text_role
from cycleswap_gui.workspace.edits import with_more_texts

NONE = [("", "None")]
KINDS = [("number", "Numbers"), ("category", "Categories"), ("text", "Text"), ("date", "Dates")]
DECIMAL_SIGNS = [(None, "As the cells show"), (".", "Point: 1,200.50"), (",", "Comma: 1.200,50")]
DATE_ORDERS = [(None, "As the cells show"), (True, "Day first: 31/01"), (False, "Month first: 01/31")]


def add_roles(form: Form) -> None:
    """Add the controls for the main roles: the texts, the target, the task and the models' other columns."""

    def with_target(w: Workspace, name: str) -> Workspace:
        return _with_target(w, name, form.document.outline)

    def with_task(w: Workspace, task: str) -> Workspace:
        return _with_task(w, task, form.document.outline)

    def has_cut(w: Workspace) -> bool:
        return w.roles.cut is not None

    form.choice("text", Setting(lambda w: w.roles.text, with_text_role), _text_options)
    form.ticks(
        "more_text_columns", Setting(lambda w: w.roles.more_texts, with_more_texts), _more_text_options
    )
    form.choice("target_to_predict", Setting(lambda w: w.roles.target, with_target), _target_options)
    task = Setting(lambda w: "cut" if has_cut(w) else w.roles.task, with_task)
    form.choice("predict_it_as", task, _task_options)
    cut = Setting(lambda w: w.roles.cut, _with_cut)
    form.number("upper_class_from", cut, -1e15, 1e15, decimals=4, when=has_cut)
    form.choice(
        "class_to_find",
        "roles.sought",
        lambda _, outline: [(name, name) for name in reversed(outline.classes)],
        when=lambda w: len(form.document.outline.classes) == 2 and not has_cut(w),
    )
    form.ticks("other_columns_for_the_models", "roles.others", _other_column_options)


def _with_target(w: Workspace, name: str, outline: Outline) -> Workspace:
    """The workspace with a new target. That column leaves the models' inputs, and decides the task and the unit."""
    field = outline.field(name)
    roles = replace(
        w.roles,
        target=name,
        others=tuple(other for other in w.roles.others if other != name),
        task="classes" if field and field.classes else "number",
        more_texts=tuple(other for other in w.roles.more_texts if other != name),
        class_names=(),
        cut=None,
        unit=field.unit if field else "",
    )
    return replace_at(w, "roles", roles)


def _with_task(w: Workspace, task: str, outline: Outline) -> Workspace:
    """The workspace with another task. The task "cut" makes two classes of a number, divided at its usual value."""
    if task == "cut":
        usual_values = {field.name: field.usual for field in outline.fields}
        return _with_cut(replace_at(w, "roles.task", "classes"), float(usual_values[w.roles.target]))
    return _with_cut(replace_at(w, "roles.task", task), None)


def _with_cut(w: Workspace, cut: float | None) -> Workspace:
    """The workspace with the value at which the upper class starts. The old classes' names no longer apply."""
    return replace_at(w, "roles", replace(w.roles, cut=cut, class_names=()))


def _is_flawed(option: tuple[str, str]) -> bool:
    """Whether a column's title carries a remark that it is unlikely to be of use. Such columns are listed last."""
    _, title = option
    return bool(getattr(title, "remark", ""))


def _text_options(w: Workspace, outline: Outline) -> Options:
    """The columns that can be the text. The current choice is always listed, or else a request to choose."""
    usable = sorted(outline.of_kind("text") + outline.of_kind("category"), key=_is_flawed)
    if w.roles.text in dict(usable):
        return usable
    return [(w.roles.text, w.roles.text or "Choose…"), *usable]


def _is_phrase(value: str) -> bool:
    """Whether a value has several words. Chinese has no spaces, so outside ASCII, four characters are enough."""
    return " " in value or (len(value) > 3 and not value.isascii())


def _holds_short_texts(field: Field) -> bool:
    """Whether a column of categories may be short texts that repeat, as titles do: most of its values are phrases."""
    phrases = sum(_is_phrase(level) for level in field.levels)
    return not field.flaw and phrases > max(2, len(field.levels) / 2)


def _more_text_options(w: Workspace, outline: Outline) -> Options:
    """The columns that can be further texts: those that are already, and texts that have no other role."""
    names = list(w.roles.more_texts)
    if isinstance(w.source, Imported):
        names += [field.name for field in outline.fields if _holds_short_texts(field)]
    usable = dict(outline.of_kind("text") + outline.titled(names))
    taken = {w.roles.target, w.roles.text, w.roles.archived} - set(w.roles.more_texts)
    return sorted(((name, title) for name, title in usable.items() if name not in taken), key=_is_flawed)


def _target_options(w: Workspace, outline: Outline) -> Options:
    """Every column and, while there is no target, a request to choose."""
    if w.roles.target:
        return outline.of_kind()
    return [("", "Choose…"), *outline.of_kind()]


def _task_options(w: Workspace, outline: Outline) -> Options:
    """The tasks that suit the target. The current task is always listed."""
    if w.roles.target in dict(outline.of_kind("number")):
        return [
            ("number", "A number"),
            ("cut", "Two classes: low and high"),
            ("classes", "One class for each value"),
        ]
    if w.roles.task == "number":
        return [("classes", "Classes"), ("number", "A number")]
    return [("classes", "Classes")]


def _other_column_options(w: Workspace, outline: Outline) -> Options:
    """The columns, apart from the target and the texts, that the models can use."""
    usable = dict(outline.of_kind("number", "category", "date") + outline.titled(w.roles.others))
    taken = (w.roles.target, *w.roles.texts)
    return [(name, title) for name, title in usable.items() if name not in taken]


def add_further_roles(form: Form) -> None:
    """Add the controls for the target's unit, and for the roles that a table may do without."""

    def add_choice(id: str, role: str, *kinds: Kind) -> None:
        setting = Setting(lambda w: getattr(w.roles, role), partial(_with_optional_role, role))
        form.choice(id, setting, lambda _, outline: NONE + outline.of_kind(*kinds))

    form.line(
        "unit_of_the_target", "roles.unit", "such as $ or stars", when=lambda w: w.roles.task == "number"
    )
    add_choice("group", "group", "category", "number", "text")
    add_choice("time", "time", "date", "number")
    add_choice("archived_text", "archived", "text")


def _with_optional_role(role: str, w: Workspace, name: str) -> Workspace:
    """The workspace with this column in a role. If the role is left empty, the split stops using it."""
    w = replace_at(w, f"roles.{role}", name)
    if name:
        return w
    return replace_at(w, "split", w.split.keeping(set(w.split.apart) - {role}))


def add_formats(form: Form) -> None:
    """Add the controls that say how one chosen column of an opened table is read."""
    kind = _format_setting("kind")

    def holds(*kinds: Kind) -> When:
        return lambda w: kind.get(w) in kinds

    form.choice("how_to_read_the_column", "looking.column", _file_column_options)
    form.choice("it_holds", kind, KINDS)
    form.choice("decimal_mark", _format_setting("decimal"), DECIMAL_SIGNS, when=holds("number"))
    form.check("minus_one_means_missing", _format_setting("negative_is_missing"), when=holds("number"))
    form.check("repair_damaged_text", _format_setting("repair"), when=holds("text", "category"))
    form.choice("order_in_dates", _format_setting("day_first"), DATE_ORDERS, when=holds("date"))


def _opened_table(w: Workspace) -> Imported:
    """The workspace's source, which must be an opened table."""
    assert isinstance(w.source, Imported)
    return w.source


def _format_setting(name: str) -> Setting:
    """The setting for one field of the chosen column's format."""

    def chosen_column(w: Workspace) -> int:
        return min(w.looking.column, len(_opened_table(w).formats) - 1)

    def get(w: Workspace) -> Any:
        return getattr(_opened_table(w).formats[chosen_column(w)], name)

    def put(w: Workspace, value: Any) -> Workspace:
        return with_format(w, chosen_column(w), **{name: value})

    return Setting(get, put)


def _file_column_options(w: Workspace, outline: Outline) -> Options:
    """The columns that come from the file, each by its place there."""
    places = {name: place for place, name in enumerate(_opened_table(w).cells.names)}
    return [(places[name], title) for name, title in outline.of_kind() if name in places]
