"""Data > Clean: the rules for which rows to keep, the test share, and new names."""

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


class CleanView(DataView):
    """The controls that clean the table.

    The rule that is being written is `looking.data.rule`. The study tries it after each change, and it can be added
    only once the study has found that it works.
    """

    _rule_fits = False
    _add_when_tried: Workspace | None = None
    """The workspace in which Enter was pressed before the study had tried its rule."""

    def build(self) -> None:
        """Add the new rule, the list of rules, the test share, and the folded controls for names and data."""
        form = self.controls
        self._add_new_rule(form)
        form.rebuilt(lambda w: len(w.source.cleaning.rules), self._add_list_of_rules)
        form.edit(
            "put_all_rows_back",
            lambda w: replace_at(w, "source.cleaning.left_out", ()),
            when=lambda w: w.source.cleaning.left_out,
        )
        percent = Setting(
            lambda w: 100 * w.split.test_share,
            lambda w, value: replace_at(w, "split.test_share", value / 100),
        )
        least = 100 * LEAST_TEST_SHARE
        most = 100 * MOST_TEST_SHARE
        form.number("test_share", percent, least, most, step=5, when=lambda w: w.split.folds == 1)
        renaming = form.more("rename")
        self._add_column_renaming(renaming)
        self._add_class_renaming(renaming.group(when=lambda _: self.document.outline.original_classes))
        self.add_source(form.more("data_and_roles"))

    def drawn(self, panel: Panel) -> None:
        """Note whether the new rule works, and add it now if Enter was pressed too early."""
        assert isinstance(panel, studies.data.clean.CleanPanel)
        self._rule_fits = panel.rule_fits
        self.sync()
        if self._add_when_tried == self.document.workspace:
            QTimer.singleShot(0, self, self._add_the_rule)
        self._add_when_tried = None

    def choose(self, key: Hashable) -> None:
        """List the rows of the bar that was clicked."""
        self.document.look("data", step=key)

    # The new rule

    def _add_new_rule(self, form: Form) -> None:
        """Add the controls for a rule's column, comparison and value, and the button that adds it."""
        column = Setting(lambda w: w.looking.data.rule.column, self._with_rule_column)
        self._rule_column = form.choice(
            "keep_rows_where", column, lambda _, outline: [("", "Choose a column…"), *outline.of_kind()]
        )
        comparison = Setting(lambda w: w.looking.data.rule.comparison, self._with_rule_comparison)
        form.choice(
            "comparison", comparison, lambda w, _: self._comparisons(w), self._rule_field, titled=False
        )
        typed = Setting(
            lambda w: next(iter(w.looking.data.rule.values), ""),
            lambda w, text: replace_at(w, "looking.data.rule.values", (text,)),
        )
        value = form.line("value", typed, when=self._needs_typed_value, titled=False)
        value.returnPressed.connect(self._add_the_rule)
        form.watch(lambda w: value.setPlaceholderText(self._example_value(w)))
        form.ticks("values", "looking.data.rule.values", lambda w, _: self._values_to_tick(w))
        form.button("add_the_rule", self._add_the_rule, "primary", enabled=self._may_add_the_rule)

    def _rule_field(self, w: Workspace) -> Field | None:
        """Return the new rule's column, or None if none is chosen."""
        return self.document.outline.field(w.looking.data.rule.column)

    def _with_rule_column(self, w: Workspace, name: str) -> Workspace:
        """Start the new rule again, on the column with this name."""
        field = self.document.outline.field(name)
        rule = cleaning.new_rule(name, field.kind) if field else Condition()
        return replace_at(w, "looking.data.rule", rule)

    def _with_rule_comparison(self, w: Workspace, comparison: Comparison) -> Workspace:
        """Change the new rule's comparison. Its values stay if they are still entered in the same way."""
        changed = replace_at(w, "looking.data.rule.comparison", comparison)
        if cleaning.takes_values(comparison) and self._values_to_tick(changed) == self._values_to_tick(w):
            return changed
        return replace_at(changed, "looking.data.rule.values", ())

    def _comparisons(self, w: Workspace) -> Options:
        """Return the comparisons that suit the kind of the new rule's column."""
        field = self._rule_field(w)
        return list(cleaning.COMPARISONS[field.kind].items()) if field else []

    def _values_to_tick(self, w: Workspace) -> Options:
        """Return the column's values for "is" and "is not", if they can all be listed. Otherwise a value is typed."""
        rule = w.looking.data.rule
        field = self._rule_field(w)
        if not field or rule.comparison not in ("=", "!=") or len(field.levels) >= limits.LEVELS:
            return []
        if rule.column == w.roles.target:
            return [(level, w.roles.class_name(level)) for level in field.levels]
        return [(level, level) for level in field.levels]

    def _needs_typed_value(self, w: Workspace) -> bool:
        """Return whether the new rule needs a value, and has no list to tick it in."""
        if not self._rule_field(w) or self._values_to_tick(w):
            return False
        return cleaning.takes_values(w.looking.data.rule.comparison)

    def _example_value(self, w: Workspace) -> str:
        """Return the grey text that the empty box for a value shows."""
        field = self._rule_field(w)
        if w.looking.data.rule.comparison.endswith("words"):
            return "such as 5"
        if field and field.kind == "number":
            return "such as 500"
        if field and field.kind == "date":
            return "such as 2024-02-26, or 2024"
        return "a word"

    def _may_add_the_rule(self, w: Workspace) -> bool:
        """Return whether the new rule is complete, and is not known to fail."""
        was_tried = self.answered == w
        return cleaning.is_complete(w.looking.data.rule) and (self._rule_fits or not was_tried)

    def _add_the_rule(self) -> None:
        """Add the new rule if it works. If the study has not tried it yet, this is done again when it has."""
        w = self.document.workspace
        if self.answered != w:
            self._add_when_tried = w
            return
        self._add_when_tried = None
        if self._rule_fits:
            self._rule_column.setFocus()  # the other controls of the rule go away
            cleared = replace_at(w, "looking.data.rule", Condition())
            self.document.edit("", cleared)
            self.document.edit("“Add the rule”", cleaning.with_rule(cleared, w.looking.data.rule))

    # The rules that have been added

    def _add_list_of_rules(self, form: Form, w: Workspace) -> None:
        """Add a line for each rule, with a link that removes it."""
        for index in range(len(w.source.cleaning.rules)):
            row = form.row()
            label = row.text(partial(self._rule_in_words, index), "")
            row.box.setStretchFactor(label, 1)
            remove = row.edit(
                tr("remove_rule_{n}", "controls", n=index + 1),
                partial(cleaning.without_rule, index=index),
                "link",
            )
            remove.setText("Remove")

    def _rule_in_words(self, index: int, w: Workspace) -> str:
        """Return the rule at this position as its line in the list, starting with its number."""
        rule = w.source.cleaning.rules[index]
        field = self.document.outline.field(rule.column)
        if field:
            words = cleaning.in_words(rule, field.title, field.kind, w.roles)
        else:
            words = cleaning.in_words(rule, rule.column, "number", w.roles)
        return breakable(f"{index + 1}. {words}")

    # New names

    def _add_column_renaming(self, form: Form) -> None:
        """Add the choice of a column, and the box for its new name."""
        column = Setting(self._column_to_rename, lambda w, name: replace_at(w, "looking.data.renamed", name))
        form.choice("column_to_rename", column, lambda _, outline: outline.of_kind())
        new_name = Setting(
            lambda w: dict(w.source.cleaning.names).get(self._column_to_rename(w), ""), self._with_column_name
        )
        form.line("new_column_name", new_name, "as in the file", at_end=True)

    def _column_to_rename(self, w: Workspace) -> str:
        """Return the name in the file of the column that is chosen for renaming. At first it is the target."""
        chosen = w.looking.data.renamed
        return chosen if self.document.outline.field(chosen) else w.roles.target

    def _with_column_name(self, w: Workspace, new_name: str) -> Workspace:
        """Rename the chosen column. If another column has that name, say so and change nothing."""
        column = self._column_to_rename(w)
        tidy_name = " ".join(new_name.split())
        for field in self.document.outline.fields:
            if field.name != column and tidy_name in (field.name, field.title):
                self.notice.say(
                    f"Another column has the name {wording.quoted(new_name)}. Choose a different one."
                )
                return w
        return cleaning.with_column_name(w, column, new_name)

    def _add_class_renaming(self, form: Form) -> None:
        """Add the choice of a class, and the box for its new name."""
        form.choice(
            "class_to_rename",
            "looking.data.renamed_class",
            lambda _, outline: [(name, name) for name in outline.original_classes],
        )
        new_name = Setting(
            lambda w: dict(w.roles.class_names).get(self._class_to_rename(w), ""),
            lambda w, name: cleaning.with_class_name(
                w, self._class_to_rename(w), name, self.document.outline.classes
            ),
        )
        form.line("new_class_name", new_name, "as in the file", at_end=True)
        form.text("Classes with the same name become one class.")

    def _class_to_rename(self, w: Workspace) -> str:
        """Return the name in the file of the class that is chosen for renaming. At first it is the first class."""
        classes = self.document.outline.original_classes
        chosen = w.looking.data.renamed_class
        return chosen if chosen in classes else classes[0]
