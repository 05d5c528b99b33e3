"""Clean: the rules for which rows to keep, the test share, and new names."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QTimer

from cycleswap_gui import limits, studies
from cycleswap_gui.panel import Panel, tr, wording
from cycleswap_gui.panel.outline import Field
from cycleswap_gui.ui.tabs.data.base import DataView
from cycleswap_gui.ui.widgets.controls import Options, breakable
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Workspace, cleaning, replace_at
from cycleswap_gui.workspace.data import Comparison, Condition
from cycleswap_gui.workspace.models import LEAST_TEST_SHARE, MOST_TEST_SHARE

HINTS = {"number": "such as 500", "date": "such as 2024-02-26, or 2024"}


class CleanView(DataView):
    _fits = False
    _waiting: Workspace | None = None
    """Enter was pressed here, before the rule had been tried."""

    def build(self) -> None:
        form = self.controls
        self._add_new_rule(form)
        form.rebuilt(lambda w: len(w.source.cleaning.rules), self._add_rules)
        form.edit(
            "put_all_rows_back",
            lambda w: replace_at(w, "source.cleaning.left_out", ()),
            when=lambda w: w.source.cleaning.left_out,
        )
        share = Setting(
            lambda w: 100 * w.split.test_share,
            lambda w, value: replace_at(w, "split.test_share", value / 100),
        )
        ends = 100 * LEAST_TEST_SHARE, 100 * MOST_TEST_SHARE
        form.number("test_share", share, *ends, step=5, when=lambda w: w.split.folds == 1)
        self._add_names(form.more("rename"))
        self.add_source(form.more("data_and_roles"))

    def _field(self, w: Workspace) -> Field | None:
        return self.document.outline.field(w.looking.data.rule.column)

    def _levels(self, w: Workspace) -> Options:
        """The values to tick, where that is easier than typing one."""
        field, is_target = self._field(w), w.looking.data.rule.column == w.roles.target
        if (
            not field
            or w.looking.data.rule.comparison not in ("=", "!=")
            or len(field.levels) >= limits.LEVELS
        ):
            return []
        return [(each, w.roles.class_name(each) if is_target else each) for each in field.levels]

    def _add_new_rule(self, form: Form) -> None:
        def set_column(w: Workspace, name: str) -> Workspace:
            field = self.document.outline.field(name)
            return replace_at(
                w, "looking.data.rule", cleaning.new_rule(name, field.kind) if field else Condition()
            )

        def set_comparison(w: Workspace, comparison: Comparison) -> Workspace:
            after = replace_at(w, "looking.data.rule.comparison", comparison)
            same = cleaning.takes_values(comparison) and self._levels(after) == self._levels(w)
            return after if same else replace_at(after, "looking.data.rule.values", ())

        def comparisons(w: Workspace, _: object) -> Options:
            field = self._field(w)
            return list(cleaning.COMPARISONS[field.kind].items()) if field else []

        def is_typed(w: Workspace) -> object:
            return (
                self._field(w)
                and cleaning.takes_values(w.looking.data.rule.comparison)
                and not self._levels(w)
            )

        def hint(w: Workspace) -> None:
            field, counts = self._field(w), w.looking.data.rule.comparison.endswith("words")
            value.setPlaceholderText(
                "such as 5" if counts else HINTS.get(field.kind if field else "", "a word")
            )

        column = Setting(lambda w: w.looking.data.rule.column, set_column)
        self._column = form.choice(
            "keep_rows_where", column, lambda _, outline: [("", "Choose a column…"), *outline.of_kind()]
        )
        comparison = Setting(lambda w: w.looking.data.rule.comparison, set_comparison)
        form.choice("comparison", comparison, comparisons, self._field, titled=False)
        typed = Setting(
            lambda w: "".join(w.looking.data.rule.values[:1]),
            lambda w, text: replace_at(w, "looking.data.rule.values", (text,)),
        )
        value = form.line("value", typed, when=is_typed, titled=False)
        value.returnPressed.connect(self._add)
        form.watch(hint)
        form.ticks("values", "looking.data.rule.values", lambda w, _: self._levels(w))
        form.button("add_the_rule", self._add, "primary", enabled=self._may_fit)

    def _may_fit(self, w: Workspace) -> bool:
        tried = self.answered == w
        return cleaning.is_complete(w.looking.data.rule) and (self._fits or not tried)

    def _add(self) -> None:
        w = self.document.workspace
        self._waiting = w if self.answered != w else None
        if self.answered == w and self._fits:
            self._column.setFocus()  # the other controls of the rule go away
            self.document.edit("", cleared := replace_at(w, "looking.data.rule", Condition()))
            self.document.edit("“Add the rule”", cleaning.with_rule(cleared, w.looking.data.rule))

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.data.clean.CleanPanel)
        self._fits = panel.rule_fits
        self.sync()
        if self._waiting == self.document.workspace:
            QTimer.singleShot(0, self, self._add)
        self._waiting = None

    def choose(self, key: Hashable) -> None:
        self.document.look("data", step=key)

    def _add_rules(self, form: Form, w: Workspace) -> None:
        def said(index: int, w: Workspace) -> str:
            rule = w.source.cleaning.rules[index]
            field = self.document.outline.field(rule.column)
            title, kind = (field.title, field.kind) if field else (rule.column, "number")
            return breakable(f"{index + 1}. {cleaning.in_words(rule, title, kind, w.roles)}")

        for index in range(len(w.source.cleaning.rules)):
            row = form.row()
            row.box.setStretchFactor(row.text(partial(said, index), ""), 1)
            remove = row.edit(
                tr("remove_rule_{n}", "controls", n=index + 1),
                partial(cleaning.without_rule, index=index),
                "link",
            )
            remove.setText("Remove")

    def _add_names(self, form: Form) -> None:
        def column(w: Workspace) -> str:
            return (
                w.looking.data.renamed
                if self.document.outline.field(w.looking.data.renamed)
                else w.roles.target
            )

        def rename(w: Workspace, name: str) -> Workspace:
            others = [each for each in self.document.outline.fields if each.name != column(w)]
            if any(" ".join(name.split()) in (each.name, each.title) for each in others):
                self.notice.say(
                    f"Another column has the name {wording.quoted(name)}. Choose a different one."
                )
                return w
            return cleaning.with_column_name(w, column(w), name)

        def original(w: Workspace) -> str:
            classes = self.document.outline.original_classes
            return w.looking.data.renamed_class if w.looking.data.renamed_class in classes else classes[0]

        form.choice(
            "column_to_rename",
            Setting(column, lambda w, name: replace_at(w, "looking.data.renamed", name)),
            lambda _, outline: outline.of_kind(),
        )
        name = Setting(lambda w: dict(w.source.cleaning.names).get(column(w), ""), rename)
        form.line("new_column_name", name, "as in the file", at_end=True)
        classes = form.group(when=lambda _: self.document.outline.original_classes)
        classes.choice(
            "class_to_rename",
            "looking.data.renamed_class",
            lambda _, outline: [(each, each) for each in outline.original_classes],
        )
        name = Setting(
            lambda w: dict(w.roles.class_names).get(original(w), ""),
            lambda w, name: cleaning.with_class_name(w, original(w), name, self.document.outline.classes),
        )
        classes.line("new_class_name", name, "as in the file", at_end=True)
        classes.text("Classes with the same name become one class.")
