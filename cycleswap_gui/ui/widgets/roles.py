"""The controls that say what a table's columns are for. The preview and the Data tab share them."""

from typing import Any

from msgspec.structs import replace

from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Imported, Workspace, replace_at, with_format, with_text_role
from cycleswap_gui.workspace.edits import with_more_texts

NONE = [("", "None")]
KINDS = [("number", "Numbers"), ("category", "Categories"), ("text", "Text"), ("date", "Dates")]


def _is_flawed(option: tuple[str, str]) -> bool:
    return bool(getattr(option[1], "remark", ""))


def _wordy(outline: Outline) -> list[str]:
    """Categories that may be short texts which repeat, as titles do."""
    return [
        each.name
        for each in outline.fields
        if not each.flaw
        and sum(" " in level or (len(level) > 3 and not level.isascii()) for level in each.levels)
        > max(2, len(each.levels) / 2)
    ]


def add_roles(form: Form) -> None:
    def set_target(w: Workspace, name: str) -> Workspace:
        field = form.document.outline.field(name)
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

    def set_task(w: Workspace, task: str) -> Workspace:
        usual = {field.name: field.usual for field in form.document.outline.fields}
        cut = float(usual[w.roles.target]) if task == "cut" else None
        return set_cut(replace_at(w, "roles.task", "number" if task == "number" else "classes"), cut)

    def set_cut(w: Workspace, cut: float | None) -> Workspace:
        return replace_at(w, "roles", replace(w.roles, cut=cut, class_names=()))

    def tasks(w: Workspace, outline: Outline) -> Options:
        if w.roles.target in dict(outline.of_kind("number")):
            return [
                ("number", "A number"),
                ("cut", "Two classes: low and high"),
                ("classes", "One class for each value"),
            ]
        return [("classes", "Classes")] + [("number", "A number")] * (w.roles.task == "number")

    def unset(name: str) -> Options:
        return [] if name else [("", "Choose…")]

    def texts(w: Workspace, outline: Outline) -> Options:
        usable = sorted(outline.of_kind("text") + outline.of_kind("category"), key=_is_flawed)
        stuck = [] if w.roles.text in dict(usable) else [(w.roles.text, w.roles.text or "Choose…")]
        return stuck + usable

    def others(w: Workspace, outline: Outline) -> Options:
        usable = dict(outline.of_kind("number", "category", "date") + outline.titled(w.roles.others))
        return [
            (name, title) for name, title in usable.items() if name not in (w.roles.target, *w.roles.texts)
        ]

    def more_texts(w: Workspace, outline: Outline) -> Options:
        wordy = _wordy(outline) if isinstance(w.source, Imported) else []
        usable = dict(outline.of_kind("text") + outline.titled([*w.roles.more_texts, *wordy]))
        taken = {w.roles.target, w.roles.text, w.roles.archived} - set(w.roles.more_texts)
        return sorted((option for option in usable.items() if option[0] not in taken), key=_is_flawed)

    form.choice("text", Setting(lambda w: w.roles.text, with_text_role), texts)
    form.ticks("more_text_columns", Setting(lambda w: w.roles.more_texts, with_more_texts), more_texts)
    form.choice(
        "target_to_predict",
        Setting(lambda w: w.roles.target, set_target),
        lambda w, outline: [*unset(w.roles.target), *outline.of_kind()],
    )
    form.choice(
        "predict_it_as", Setting(lambda w: w.roles.task if w.roles.cut is None else "cut", set_task), tasks
    )
    cut = Setting(lambda w: w.roles.cut, set_cut)
    form.number("upper_class_from", cut, -1e15, 1e15, 4, when=lambda w: w.roles.cut is not None)
    form.choice(
        "class_to_find",
        "roles.sought",
        lambda _, outline: [(name, name) for name in outline.classes[::-1]],
        when=lambda w: len(form.document.outline.classes) == 2 and w.roles.cut is None,
    )
    form.ticks("other_columns_for_the_models", "roles.others", others)


def add_further_roles(form: Form) -> None:
    def optional(role: str) -> Setting:
        def put(w: Workspace, name: str) -> Workspace:
            w = replace_at(w, f"roles.{role}", name)
            return w if name else replace_at(w, "split", w.split.keeping(set(w.split.apart) - {role}))

        return Setting(lambda w: getattr(w.roles, role), put)

    form.line(
        "unit_of_the_target", "roles.unit", "such as $ or stars", when=lambda w: w.roles.task == "number"
    )
    form.choice("group", optional("group"), lambda _, o: NONE + o.of_kind("category", "number", "text"))
    form.choice("time", optional("time"), lambda _, o: NONE + o.of_kind("date", "number"))
    form.choice("archived_text", optional("archived"), lambda _, o: NONE + o.of_kind("text"))


def add_formats(form: Form) -> None:
    """For an opened table: how one chosen column is read."""

    def source(w: Workspace) -> Imported:
        assert isinstance(w.source, Imported)
        return w.source

    def column(w: Workspace) -> int:
        return min(w.looking.column, len(source(w).formats) - 1)

    def field(name: str) -> Setting:
        def put(w: Workspace, value: Any) -> Workspace:
            return with_format(w, column(w), **{name: value})

        return Setting(lambda w: getattr(source(w).formats[column(w)], name), put)

    kind = field("kind")

    def columns(w: Workspace, outline: Outline) -> Options:
        places = {name: place for place, name in enumerate(source(w).cells.names)}
        return [(places[name], title) for name, title in outline.of_kind() if name in places]

    form.choice("how_to_read_the_column", "looking.column", columns)
    form.choice("it_holds", kind, KINDS)
    marks = [(None, "As the cells show"), (".", "Point: 1,200.50"), (",", "Comma: 1.200,50")]
    form.choice("decimal_mark", field("decimal"), marks, when=lambda w: kind.get(w) == "number")
    form.check(
        "minus_one_means_missing", field("negative_is_missing"), when=lambda w: kind.get(w) == "number"
    )
    form.check("repair_damaged_text", field("repair"), when=lambda w: kind.get(w) in ("text", "category"))
    orders = [(None, "As the cells show"), (True, "Day first: 31/01"), (False, "Month first: 01/31")]
    form.choice("order_in_dates", field("day_first"), orders, when=lambda w: kind.get(w) == "date")
