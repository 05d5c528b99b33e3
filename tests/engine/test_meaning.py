"""Meaning: its vectors, its model's files, and the views that explain it."""

import io
import json
import os
import platform
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from shuffling import shuffled
from sklearn.linear_model import Ridge
from tables import table
from two_texts import SENTENCES, two_texts

from cycleswap_gui import cli, limits, progress, studies
from cycleswap_gui.content import catalog, pretrained
from cycleswap_gui.engine.explaining import clause_effects
from cycleswap_gui.engine.meaning import embedding
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import documents
from cycleswap_gui.progress import Cancelled, silent
from cycleswap_gui.studies import comparison, fits, leak_labels, tables
from cycleswap_gui.studies.prediction import similar_texts
from cycleswap_gui.workspace import Recipe, recipes, replace_at
from cycleswap_gui.workspace.models import MEANING

LECTURE, PLAIN = recipes.with_meaning(catalog.lecture()), Recipe(meaning=True)
REFERENCE = {
    "The chain is rusty.": [-0.0929, 0.0292, 0.0072, -0.0018, -0.0269, 0.0484, 0.0448, -0.0485],
    "Its links have corroded.": [-0.0708, 0.0341, 0.0049, 0.0108, -0.0109, 0.0472, 0.0461, -0.0863],
    "Café pick-up only, 9am!": [-0.0423, 0.018, 0.028, 0.0076, 0.0039, 0.0679, 0.0425, -0.0656],
}
"""The first numbers that sentence-transformers 6.3.0 gives, with the model at full precision."""
HALF_PRECISION = 3e-4


def vectors(*texts):
    return embedding.of_texts(texts, silent).astype(float)


def model_files():
    files = pretrained.files()
    return {pretrained.SMALL_WEIGHTS: files.weights, pretrained.TOKENISER: files.tokeniser}


def numbered(pattern, size=40):
    return table([pattern.format(n) for n in range(size)], np.arange(size) % 7.0)


@pytest.fixture
def runs(monkeypatch):
    """Each sentence that the model reads, from a start at which no sentence is known."""
    made, run = [], embedding._Model._run
    monkeypatch.setattr(embedding, "known", {})
    monkeypatch.setattr(embedding, "read_ahead", dict)
    monkeypatch.setattr(embedding._Model, "_run", lambda self, batch: made.extend(batch) or run(self, batch))
    return made


def test_the_vectors_are_the_references_within_quantisation():
    assert vectors(*REFERENCE)[:, :8] == pytest.approx(np.array(list(REFERENCE.values())), abs=0.003)


def test_a_text_is_the_mean_of_its_sentences():
    total = vectors(*REFERENCE).sum(axis=0)
    assert vectors(" ".join(REFERENCE))[0] == pytest.approx(total / np.linalg.norm(total), abs=1e-3)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.text(st.characters(exclude_categories=()), max_size=30), min_size=1, max_size=12))
def test_any_text_has_one_vector_whatever_its_company(texts):
    def afresh(some):
        for sentence in (each for whole in some for each in embedding.text.sentences(whole)):
            embedding.known.pop(sentence, None)
        return vectors(*some)

    together = afresh([*texts, "A long and quite different sentence, about interest rates."])[:-1]
    np.testing.assert_allclose(together, np.vstack([afresh([each]) for each in texts]), atol=HALF_PRECISION)
    lengths = [1 if each.strip() else np.nan for each in texts]
    assert np.linalg.norm(together, axis=1) == pytest.approx(lengths, abs=1e-3, nan_ok=True)


def test_the_end_of_a_very_long_sentence_counts(runs):
    start = "the frame is blue and " * 60
    rusty, soup = vectors(start + "rusty chain " * 120, start + "onion soup " * 120)
    assert rusty @ soup < 0.99 and max(map(len, runs)) <= embedding.MOST_TOKENS


def test_a_sentence_is_read_once_across_folds_recipes_and_tables(runs):
    w = replace_at(two_texts(), "roles.more_texts", ())
    w = replace_at(replace_at(w, "roles.text", "description"), "split.folds", 3)
    for each, recipe in ((w, MEANING), (w, replace(PLAIN, tfidf=True)), (shuffled(w, 1), PLAIN)):
        fits.tested(each, recipe, silent)
    assert len(runs) == len(SENTENCES)


def test_it_tells_the_time_left_through_any_job_and_cancel_loses_nothing(runs, monkeypatch):
    def stop(doing, share):
        if "left" in doing and share > 0.4:
            raise Cancelled(doing)

    monkeypatch.setattr(embedding, "BATCH_TOKENS", 1)
    monkeypatch.setattr(progress, "monotonic", count().__next__)
    w = replace_at(replace(numbered("Bike number {} is red."), recipes=(PLAIN,)), "split.folds", 2)
    with pytest.raises(Cancelled, match=r"Reading the meaning: about \d+ seconds left"):
        comparison.compare(w, stop)
    assert 0 < len(kept := dict(embedding.known)) < 40
    comparison.compare(w, silent)
    assert len(embedding.known) == 40 and all(embedding.known[each] is kept[each] for each in kept)


def test_only_the_latest_sentences_are_kept(runs, monkeypatch):
    monkeypatch.setattr(embedding, "KEPT", 10)
    for n in range(30):
        vectors(f"Number {n}.")
    assert len(embedding.known) <= 11 and "Number 29." in embedding.known


def test_the_model_is_ridge_on_the_vectors_and_a_blank_text_is_an_average_one():
    texts = [["", *SENTENCES][n % 7] for n in range(70)]
    y = np.array([SENTENCES.get(each, 0.0) + 100 for each in texts])
    tested = fits.tested(table(texts, y), PLAIN, silent)
    x, ((train, test),) = 2.5 * vectors(*texts), tested.folds
    x[np.isnan(x[:, 0])] = np.nanmean(x[train], axis=0)
    assert tested.predicted == pytest.approx(Ridge().fit(x[train], y[train]).predict(x[test]), abs=1e-4)


@pytest.mark.parametrize(
    "pattern", ["这辆自行车很好 {}", "La bici es muy buena pero el freno {}", "Rower jest w dobrym stanie {}"]
)
def test_another_language_is_refused_and_the_other_models_go_on(pattern):
    compared = comparison.compare(replace(numbered(pattern), recipes=(Recipe("Baseline"), MEANING)), silent)
    assert len(compared.models) == 1 and "Meaning reads only English" in compared.failures[0]


@pytest.mark.parametrize("limit", ["MEANING_ROWS", "MEANING_CHARACTERS"])
def test_a_job_past_a_limit_is_refused_before_any_work(limit, runs, monkeypatch):
    monkeypatch.setattr(limits, limit, 30)
    with pytest.raises(UserError, match=r"limit for Meaning is 30\. Use a sample"):
        fits.fitted(numbered("The bike has {} gears."), PLAIN, silent)
    assert not runs


def test_the_nearest_texts_are_training_texts_and_need_share_no_word():
    w = replace_at(two_texts(), "looking.text", "description")
    model = fits.fitted(w, PLAIN, silent)
    typed, block = (
        Column("description", "text", strings(["Comfy seat!", " "])),
        similar_texts.embedding_of(model, "description"),
    )
    rows, similarities = block.nearest(typed, np.array([0]), 5, silent)
    assert set(rows[0]) <= set(model.train) and len(set(block.column.values[rows[0]])) == 5
    assert similarities[0] == pytest.approx(
        vectors(*block.column.values[rows[0]]) @ vectors("Comfy seat!")[0], abs=1e-4
    )
    assert "saddle" in similar_texts.nearest_passages(w, model, typed, 0, silent).passages[0].text
    assert similar_texts.nearest_passages(w, model, typed, 1, silent) is None


def test_a_text_is_off_topic_if_it_is_far_or_is_new_to_a_model_of_set_sentences():
    tested = fits.tested(LECTURE, MEANING, silent)
    block = similar_texts.embedding_of(tested.models[0])
    typed = Column(
        "", "text", strings(["Fry the onions in butter.", "Rusty chain, flat tires, wobbly saddle."])
    )
    assert [each.place for each in block.misread(typed, np.arange(2), silent)] == [0, 1]
    assert len(list(block.misread(block.column, tested.rows, silent))) < 0.05 * len(tested.rows)


def test_a_part_adds_its_share_of_what_it_gives_alone():
    model, inputs = fits.fitted(LECTURE, MEANING, silent), tables.problem_of(LECTURE, silent).inputs
    parts = ["Project bike", "but it rolls.", "Brand new tyres."]
    inputs = {name: column.take(np.zeros(5, int)) for name, column in inputs.items()}
    texts = strings(["Project bike, but it rolls. Brand new tyres.", *parts, ""])
    inputs["description"] = Column("description", "text", texts)
    _, *alone, blank = model.predict(inputs, np.arange(5), silent)
    found = clause_effects.explain(model, inputs, "description", np.array([0]), 0, silent, by_clause=True)
    assert [(part.text, part.start) for part in found] == list(zip(parts, (0, 14, 28), strict=True))
    assert list(found.values()) == pytest.approx((alone - blank) * np.array([0.25, 0.25, 0.5]))


def test_the_vectors_that_the_build_calculates_are_those_of_the_model():
    ahead = embedding.read_ahead()
    some = list(ahead)[::200]
    afresh = dict(embedding.model().embed(some, silent))
    assert len(some) > 10 and all(
        np.allclose(afresh[each], ahead[each], atol=HALF_PRECISION) for each in some
    )


ELSEWHERE = """
import sys, numpy
from cycleswap_gui.engine.meaning import embedding
numpy.save(sys.stdout.buffer, embedding.of_texts(sys.argv[1:], lambda *_: None))
"""


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="the features are those of x86")
def test_a_processor_without_avx_gives_the_same_vectors():
    texts = [f"Gear {n} slips, but the chain is new." for n in range(20)]
    old = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"}
    done = subprocess.run(
        [sys.executable, "-c", ELSEWHERE, *texts], env=os.environ | old, capture_output=True, check=True
    )
    theirs = np.load(io.BytesIO(done.stdout))
    assert (
        np.allclose(theirs, vectors(*texts), atol=HALF_PRECISION)
        and (theirs == vectors(*texts)).mean() > 0.97
    )


def test_a_model_that_reads_a_leak_by_its_meaning_is_marked_everywhere(tmp_path):
    w = recipes.added(LECTURE, replace(MEANING, name="Stored", archived=True))
    assert [leak_labels.leaks(w, recipe) for recipe in w.recipes[-2:]] == [False, True]
    inside = studies.finished(
        "models/inside_a_model", replace_at(w, "looking.detail", "strongest_sentences"), silent
    )
    follow = studies.finished("features/follow_a_text", replace(w, draft=w.recipes[-1]), silent)
    for panel in (inside, follow):
        assert "leaks" in panel.warning and {bar.tone for bar in panel.figures[-1][0].bars} == {"leak"}
    for name in ("report.html", "notebook.ipynb", "job.py"):
        documents.write(w, tmp_path / name, silent)
        written = (tmp_path / name).read_text("utf-8")
        assert "Stored (leaks)" in written and "e5-small-v2" in written


@pytest.mark.parametrize("classes", [False, True])
def test_its_views_claim_a_true_effect_and_seldom_one_on_a_shuffled_target(classes):
    w = recipes.with_meaning(replace(two_texts(600), recipes=(Recipe("Baseline"),)))
    w = replace_at(w, "roles", replace(w.roles, text="description", more_texts=()))
    w = replace_at(w, "roles", replace(w.roles, task="classes", cut=300.0)) if classes else w
    w = replace_at(replace_at(w, "looking.detail", "strongest_sentences"), "looking.proxy", "meaning")
    for view in ("models/inside_a_model", "features/proxies"):
        assert studies.finished(view, w, silent).headline.effect
        assert sum(studies.finished(view, shuffled(w, seed), silent).headline.effect for seed in range(3)) < 2


def test_the_command_line_adds_it_once_and_last(capsys):
    for source in ([], ["--dataset", "sellers", "--rows", "60"]):
        assert cli.run(["compare", "--meaning", "--json", *source]) == 0
        names = [model["name"] for model in json.loads(capsys.readouterr().out)["models"]]
        assert [name for name in names if name.startswith("Meaning")] == ["Meaning"] == names[-1:]


def test_a_folder_must_hold_the_very_files(tmp_path):
    (folder := tmp_path / "模型 files").mkdir()
    for name, content in model_files().items():
        with pytest.raises(
            UserError, match=r"not in “.*模型 files”\. Download .* File > .* --meaning-folder"
        ):
            pretrained.files(str(folder))
        (folder / name).write_bytes(content)
    assert pretrained.files(str(folder)) == pretrained.files()
    (folder / "tokenizer.json").write_bytes(content[:-1])
    with pytest.raises(UserError, match=r"tokenizer\.json” is damaged"):
        pretrained.files(str(folder))


WATCHED = """
import os, pathlib, sys, time

def watch(event, arguments):
    assert not event.startswith(("socket.connect", "socket.getaddrinfo", "socket.send")), event
    if event == "import":
        assert arguments[0] != "huggingface_hub"

sys.addaudithook(watch)
from cycleswap_gui import cli

assert cli.run(["compare", "--rows", "60"]) == 0
assert cli.run(["compare", "--rows", "60", "--meaning"]) == 2
assert "tokenizers" not in sys.modules
assert cli.run(["compare", "--rows", "60", "--meaning", "--meaning-folder", sys.argv[1]]) == 0
assert "tokenizers" in sys.modules
time.sleep(0.5)
assert not [each for each in pathlib.Path("/proc/self/fd").glob("*") if each.is_socket()]
"""


@pytest.mark.slow
def test_it_loads_only_when_used_opens_no_connection_and_leaves_no_file(tmp_path):
    (home := tmp_path / "home").mkdir()
    for name, content in model_files().items():
        (tmp_path / name).write_bytes(content)
    places = "HOME USERPROFILE APPDATA LOCALAPPDATA TMPDIR TEMP XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME".split()
    done = subprocess.run(
        [sys.executable, "-c", WATCHED, tmp_path],
        cwd=home,
        env=os.environ | dict.fromkeys([*places, pretrained.VARIABLE], str(home)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "needs the files of a pretrained model" in done.stderr
    assert not list(home.iterdir()) and len(list(tmp_path.iterdir())) == 3
