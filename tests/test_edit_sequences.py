"""Rules that hold after any sequence of edits, since most faults lie where two features meet."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from leak_checks import in_compare, ruled, scan, with_fix
from msgspec.structs import replace
from tables import adverts, opened

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.studies.detection import leak_edits
from cycleswap_gui.studies.models import predict_new_rows
from cycleswap_gui.workspace import Imported, Recipe, Selection, cleaning, recipes, replace_at
from cycleswap_gui.workspace.data import Condition
from cycleswap_gui.workspace.models import TUNED

pytestmark = pytest.mark.slow

ROWS, COPIES, BLANKS = 360, 60, 9
ADDED = (
    Recipe("Plain length", length=True),
    replace(TUNED, name="Tuned pairs", tfidf=True, pairs=True),
    replace(TUNED, name="Tuned tree", counts=True, learner="tree"),
)


def messy_table(classes):
    """It has copies, blank targets, a leak in its text, groups and dates. `family` says which rows are copies."""
    rng = np.random.default_rng(1)
    texts, level = adverts(ROWS)
    family = np.append(np.arange(ROWS - COPIES), rng.integers(40, size=COPIES))
    level = level[family]
    if classes:
        target = np.select([level > 1.6, level > 0.3, level > -0.6], ["top", "good", "fair"], "poor")
        leaks = [" [held back]" if each == "poor" else "" for each in target]
    else:
        target = np.round(np.exp(4 + level / 3))
        leaks = [
            f" Asking ${price:.0f}." if row % 2 else "" for row, price in zip(family, target, strict=True)
        ]
    target = target.astype(str)
    target[100 : 100 + BLANKS] = ""
    columns = {
        "text": [texts[row] + leak for row, leak in zip(family, leaks, strict=True)],
        "y": target,
        "size": rng.integers(1, 100, ROWS),
        "shop": [f"s{row % 23}" for row in family],
        "day": np.datetime64("2020-01-01") + rng.integers(700, size=ROWS),
        "family": family,
    }
    w = opened(columns, target="y", text="text")
    return replace(w, roles=replace(w.roles, others=("size",), group="shop", time="day"))


@cache
def start(name):
    if name in ("prices", "grades"):
        return messy_table(classes=name == "grades")
    w = catalog.card(name).preset
    return replace_at(w, "source.rows", {"wire": 1200}.get(name, 500))


def sides(w):
    """For each fold and each row's number in the file: is it a test row? Then the same for the training rows' folds."""
    lines = tables.table_of(w, silent).row_numbers
    splits = {"outer": fits.folds(w, silent)}
    if w.split.by != "time":
        splits["inner"] = fits.validated(w, w.recipes[0], silent).folds
    return {
        (kind, number, line): side == "test"
        for kind, folds in splits.items()
        for number, fold in enumerate(folds)
        for side in ("train", "test")
        for line in lines[getattr(fold, side)].tolist()
    }


def results(w):
    """Each model's scores and mark by its name, the metric, and the honest bar of Break the rules."""
    found = {
        each.recipe.name: (repr(each.scores), each.leaks) for each in comparison.compare(w, silent).models
    }
    found["the metric"] = fits.metric_of(w).key
    if not w.roles.archived:
        found["the honest bar"] = (
            studies.finished("leakage/archived_text", w, silent).figures[0][0].bars[0].value
        )
    return found


class Edits(RuleBasedStateMachine):
    @initialize(name=st.sampled_from(["prices", "grades", "cycleswap", "hotels", "wire"]))
    def open_a_table(self, name):
        self.w = start(name)

    def is_opened(self):
        return isinstance(self.w.source, Imported)

    def accept(self, w):
        """An edit that leaves nothing to test gets a message in the window, and the user undoes it."""
        try:
            fits.folds(w, silent)
            fits.training_rows(w, silent)
        except UserError:
            return False
        self.w = w
        return True

    def clean(self, w):
        before = sides(self.w)
        if self.accept(w):
            after = sides(w)
            shared = before.keys() & after.keys()
            assert len(shared) > 20
            assert [row for row in shared if before[row] != after[row]] == [], "cleaning moved a row"

    @rule(words=st.integers(8, 16))
    def keep_long_texts(self, words):
        self.clean(cleaning.with_rule(self.w, Condition(self.w.roles.text, "min words", (str(words),))))

    @precondition(lambda self: self.is_opened())
    @rule(size=st.integers(50, 95))
    def keep_small_sizes(self, size):
        self.clean(cleaning.with_rule(self.w, Condition("size", "<=", (str(size),))))

    @precondition(lambda self: self.w.source.cleaning.rules)
    @rule()
    def remove_a_rule(self):
        self.clean(cleaning.without_rule(self.w, 0))

    @rule(line=st.integers(2, ROWS))
    def leave_out_a_row(self, line):
        self.clean(cleaning.with_left_out(self.w, [line]))

    @precondition(lambda self: self.is_opened() and self.w.roles.task == "classes")
    @rule(old=st.sampled_from(["top", "fair"]))
    def merge_two_classes(self, old):
        classes = tables.problem_of(self.w, silent).classes
        self.clean(cleaning.with_class_name(self.w, old, "good", classes))

    @rule(
        by=st.sampled_from(["random", "stratified", "group", "time"]),
        folds=st.sampled_from([1, 3]),
        seed=st.integers(0, 3),
    )
    def change_the_split(self, by, folds, seed):
        self.accept(replace(self.w, split=replace(self.w.split, by=by, folds=folds, seed=seed)))

    @precondition(lambda self: self.is_opened())
    @rule(together=st.booleans())
    def switch_copies_together(self, together):
        self.accept(replace_at(self.w, "split.copies_together", together))

    @precondition(lambda self: self.is_opened())
    @rule(rows=st.sampled_from([0, 280]))
    def take_a_sample(self, rows):
        self.accept(replace_at(self.w, "source.sample", rows))

    def change_the_models(self, w):
        before, after = results(self.w), results(w)
        assert {name: after[name] for name in before if name in after} == {
            name: before[name] for name in before if name in after
        }
        self.w = replace_at(w, "looking.model", -1)

    @rule(recipe=st.sampled_from(ADDED))
    def add_a_model(self, recipe):
        self.change_the_models(recipes.added(self.w, recipe))

    @precondition(lambda self: len(self.w.recipes) > 2)
    @rule()
    def remove_a_model(self):
        self.change_the_models(recipes.removed(self.w, 1))

    @rule(place=st.integers(0, 2))
    def press_a_fix(self, place):
        fixable = [each for each in scan(self.w) if each.fix and not each.is_handled]
        fixable = [each for each in fixable if leak_edits.can_fix(self.w, each.candidate, silent)]
        if not fixable:
            return
        finding = fixable[place % len(fixable)]
        fixed = with_fix(self.w, finding)
        if finding.fix.action == "split":
            self.w = fixed
        else:
            self.clean(fixed)
        left = [(each.kind, each.column, each.evidence) for each in scan(fixed)]
        assert (finding.kind, finding.column, finding.evidence) not in left, (
            "the fix did not clear its finding"
        )
        if finding.recipe:
            promised = fits.tested(fixed, finding.recipe, silent).score(fits.metric_of(self.w))
            assert promised == finding.without_it

    @rule()
    def answer_the_doubt_in_compare(self):
        headline, doubts = in_compare(self.w)
        if not doubts:
            return
        assert headline == doubts[0].sentence and not headline.effect
        doubted = doubts[0].finding.candidate
        assert doubted.key in [each.key for each in scan(self.w)]
        self.w = ruled(self.w, doubts[0].finding, False)
        assert doubted.key not in [each.finding.candidate.key for each in in_compare(self.w)[1]]

    @invariant()
    def copies_stay_on_one_side(self):
        if not (self.is_opened() and self.w.split.copies_together):
            return
        source = tables.source_table(self.w.source, silent)
        family = source["family"].values[tables.table_of(self.w, silent).opened_places]
        for train, test in fits.folds(self.w, silent):
            assert not set(family[train]) & set(family[test])

    @precondition(lambda self: self.is_opened())
    @rule()
    def predict_every_blank_row(self):
        result = predict_new_rows.result(self.w, silent)
        assert [result.new.line(n) for n in range(len(result.new.rows))] == list(range(102, 102 + BLANKS))
        assert result.model.recipe.has_text and not result.model.leaks
        problem, found = result.predictor.problem, result.found
        if problem.classes:
            assert np.allclose(found.values.sum(axis=1), 1)
        else:
            lowest = problem.y[problem.rows].min()
            assert np.all((lowest <= found.low) & (found.low <= found.values) & (found.values <= found.high))

    @invariant()
    def what_is_saved_opens_equal(self):
        with tempfile.TemporaryDirectory() as folder:
            workspace_file.save(self.w, Path(folder) / "work.cycleswap")
            back = workspace_file.load(Path(folder) / "work.cycleswap")
        if self.is_opened():
            assert list(back.source.cells.columns) == list(self.w.source.cells.columns)
            back = replace_at(back, "source.cells", self.w.source.cells)
        assert back == replace(self.w, looking=Selection())


TestEdits = Edits.TestCase
TestEdits.settings = settings(max_examples=25, stateful_step_count=10)
