"""Several text columns, each with its own words."""

import numpy as np
import pytest
from kinds import recipe_of
from msgspec.structs import replace
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from two_texts import two_texts

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.kinds import KINDS
from cycleswap_gui.engine.linear import dense
from cycleswap_gui.engine.models.importance import names_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import evidence, finished, fits, tables
from cycleswap_gui.workspace import Recipe, Selection, replace_at

W = two_texts()


def test_the_predictions_are_those_of_one_vectoriser_per_column():
    problem, tested = tables.problem_of(W, silent), fits.tested(W, Recipe(tfidf=True), silent)
    texts, (fold,) = np.column_stack([problem.table[name].values for name in W.roles.texts]), tested.folds
    words = make_column_transformer((TfidfVectorizer(min_df=3), 0), (TfidfVectorizer(min_df=3), 1))
    line = Ridge(tol=1e-10).fit(words.fit_transform(texts[fold.train]), problem.y[fold.train])
    assert tested.predicted == pytest.approx(line.predict(words.transform(texts[fold.test])), abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_every_name_sentence_and_evidence_tells_the_columns_apart(kind):
    model = fits.fitted(W, recipe_of(kind), silent)
    assert {block.column.name for block in model.blocks} == {"title", "description"}
    for block, whole in zip(model.blocks, names_of(model.blocks), strict=True):
        name, column = block.names[0], block.column.name
        assert all(each.startswith(f"{column}: ") for each in (whole, block.term(name), block.header(name)))
        assert column in block.step(name, model.train)[1]
        if proof := block.evidence(name):
            count = np.count_nonzero(dense(block.values(block.column, np.arange(240), silent))[:, 0])
            assert column in proof.title and evidence.texts(W, proof, silent).note.startswith(
                f"{count} texts"
            )


def test_a_model_can_leave_a_text_column_out_but_never_all():
    def read(*left_out):
        model = fits.fitted(W, Recipe(length=True, without_texts=left_out), silent)
        return [block.column.name for block in model.blocks]

    assert (read("title"), read("description")) == (["description"], ["title"])
    assert read("title", "description") == read("gone") == ["title", "description"]


@pytest.mark.parametrize(
    ("more", "said"),
    [("price", "is the target"), ("title", "twice"), ("size", "not text"), ("blank", "blank in every row")],
)
def test_a_column_that_cannot_be_a_text_is_named(more, said):
    with pytest.raises(UserError, match=f"“{more}”.*{said}"):
        tables.problem_of(replace(W, roles=replace(W.roles, more_texts=(more,))), silent)


def test_an_error_names_its_column():
    with pytest.raises(UserError, match=r"In “code”: No word is in 3"):
        fits.fitted(replace_at(W, "roles.more_texts", ("code",)), Recipe(counts=True), silent)


def test_proxies_rewrites_the_text_that_it_shows():
    w = catalog.lecture()
    w = replace(w, roles=replace(w.roles, archived="", more_texts=("archived_text",)))
    w = replace(w, looking=Selection(text="archived_text", proxy="length", rewrite=True))
    alone = replace(w, roles=replace(w.roles, text="archived_text", more_texts=()))
    second, only = (finished("features/proxies", each, silent).figures for each in (w, alone))
    assert second[0][0].bars == only[0][0].bars
    assert second[1][0].passages == only[1][0].passages
