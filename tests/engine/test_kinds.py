"""What every kind of feature must do. A new kind joins by having a `Feature` field in `Recipe`."""

import pkgutil

import numpy as np
import pytest
from kinds import recipe_of
from msgspec.structs import replace

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import features
from cycleswap_gui.engine.features.block import Plan, design
from cycleswap_gui.engine.features.kinds import KINDS
from cycleswap_gui.engine.linear import dense
from cycleswap_gui.engine.models.fitting import fit
from cycleswap_gui.engine.problem import build_problem
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import evidence, fits, tables
from cycleswap_gui.workspace import Recipe, recipes, replace_at
from cycleswap_gui.workspace.models import without_text

W = replace_at(catalog.lecture(), "source.rows", 200)
every_kind = pytest.mark.parametrize("kind", KINDS)


def test_every_module_with_the_interface_is_a_kind():
    names = (each.name for each in pkgutil.iter_modules(features.__path__) if not each.ispkg)
    assert {name for name in names if hasattr(getattr(features, name), "spark")} == {*KINDS, "other_columns"}


@every_kind
def test_it_has_a_name_counts_as_text_and_can_be_switched_off(kind):
    recipe = recipe_of(kind)
    assert list(recipe.features) == [kind] and recipe.has_text
    assert recipes.describe(recipe) != recipes.describe(Recipe())
    assert replace(without_text(recipe, False), learner="auto") == Recipe()


@every_kind
def test_each_column_has_a_name_a_value_a_sentence_and_true_evidence(kind):
    model = fits.fitted(W, recipe_of(kind), silent)
    blocks = [block for block in model.blocks if block.of_text]
    assert blocks
    for block in blocks:
        values = dense(block.values(block.column, np.arange(200), silent))
        assert values.shape == (200, len(block.names)) and np.isfinite(values).all() and values.any()
        for name, column in list(zip(block.names, values.T, strict=True))[:5]:
            step, words = block.step(name, model.train)
            assert step > 0 and words and name in block.term(name) and name in block.header(name)
            if proof := block.evidence(name):
                assert evidence.texts(W, proof, silent).note.startswith(f"{np.count_nonzero(column)} texts")


@every_kind
def test_it_reads_the_column_that_it_is_given_and_learns_from_training_rows_only(kind):
    problem, train = tables.problem_of(W, silent), np.arange(150)
    texts = problem.text().values
    other = Column("other", "text", strings([*texts[:150], *["rust " * 40 + "Quite unseen words!"] * 50]))
    changed = build_problem(problem.table.with_column(other), replace(W.roles, text="other"))
    first, second = (fit(each, Plan(recipe_of(kind)), train, silent) for each in (problem, changed))
    assert {block.column for block in second.blocks if block.of_text} == {other}
    rows = np.arange(200)
    mine, theirs = (dense(design(m.blocks, changed.inputs, rows, silent)) for m in (first, second))
    assert mine[:150] == pytest.approx(theirs[:150], abs=1e-3)
    assert not np.allclose(mine[150:], theirs[150:])
