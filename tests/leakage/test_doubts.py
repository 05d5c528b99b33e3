"""Compare never endorses a score that rests on an unanswered finding, and everything that quotes it says the same."""

import json

import numpy as np
import pytest
from leak_checks import first, in_compare, ruled, scan, statuses, with_fix
from msgspec.structs import replace
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

from cycleswap_gui import cli, studies
from cycleswap_gui.content import catalog
from cycleswap_gui.export import documents
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies import fits, leak_labels
from cycleswap_gui.studies.detection import doubts
from cycleswap_gui.studies.lexicon.scores import score_all
from cycleswap_gui.workspace import Recipe, replace_at
from cycleswap_gui.workspace.edits import untuned
from cycleswap_gui.workspace.leakage import Ruling


@pytest.fixture
def stories(workspace, reviews, rng):
    """A dateline opens 90% of one class."""
    true = reviews["y"] > 550
    dated = true & (rng.random(len(true)) < 0.9)
    texts = [f"(Wire) - {text}" if has else text for text, has in zip(reviews["text"], dated, strict=True)]
    return workspace({"text": texts, "y": np.where(true, "true", "fake")}, task="classes")


def test_the_headline_has_both_scores_and_the_question(stories):
    headline, [doubt] = in_compare(stories)
    with_it, without_it = (f"{score:.0%}" for score in (doubt.finding.with_it, doubt.finding.without_it))
    assert headline.endswith(
        f"is {with_it} with “(Wire) -”, and {without_it} without. Would a new text have it?"
    )
    assert doubt.finding.with_it > 0.9 > 0.8 > doubt.finding.without_it
    assert not headline.effect


def test_an_answer_or_the_fix_ends_the_doubt(stories):
    for settled in (ruled(stories, first(stories), False), with_fix(stories, first(stories))):
        headline, left = in_compare(settled)
        assert headline.endswith("That is more than luck.") and left == []
    assert "luck" not in in_compare(ruled(stories, first(stories), True))[0]


def test_the_evidence_for_a_class_is_a_table_of_the_trait_against_it(stories):
    table = next(
        each
        for each in studies.finished("leakage/findings", stories, silent).figures[0]
        if each.id == "traits"
    )
    problem, train = (
        fits.tested(stories, stories.recipes[0], silent).problem,
        fits.training_rows(stories, silent),
    )
    has, true = np.char.startswith(problem.text().values[train].astype(str), "(Wire)"), problem.y[train] == 1
    assert table.headers[1:] == problem.classes == ("fake", "true")
    counts = [
        [str(np.sum((has == row) & (true == column))) for column in (False, True)] for row in (False, True)
    ]
    assert [list(row[1:]) for row in table.rows] == counts


def test_with_and_without_are_plain_scikit_learn(workspace, reviews):
    tagged = [
        f"{text} [{'up' if y > 550 else 'down'}lane]" for text, y in zip(*reviews.values(), strict=True)
    ]
    w = replace(
        untuned(workspace(reviews | {"text": tagged})),
        recipes=(Recipe(), Recipe("Words", counts=True, min_df=1)),
    )
    [(train, test)], y = fits.folds(w, silent), reviews["y"]

    def rmse(texts):
        x = CountVectorizer().fit_transform(texts)
        return np.sqrt(np.mean((Ridge().fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2))

    assert (first(w).with_it, first(w).without_it) == pytest.approx(
        (rmse(tagged), rmse(reviews["text"])), rel=1e-3
    )


@pytest.mark.slow
def test_the_commands_the_report_and_the_code_say_the_same(stories, tmp_path, capsys):
    def printed(command):
        cli.run([command, str(tmp_path / "work.cycleswap"), "--json"])
        return json.loads(capsys.readouterr().out)

    workspace_file.save(stories, tmp_path / "work.cycleswap")
    headline, compared = in_compare(stories)[0], printed("compare")
    assert compared["headline"] == headline == studies.finished("models/compare", stories, silent).headline
    assert compared["doubts"] == printed("leaks")["findings"][:1]
    assert compared["doubts"][0]["with"] == max(model["accuracy"] for model in compared["models"])
    selected = replace_at(stories, "looking.model", stories.recipes.index(first(stories).recipe))
    for name in ("report.html", "notebook.ipynb", "job.py"):
        documents.write(selected, tmp_path / name, silent)
        written = (tmp_path / name).read_text(encoding="utf-8")
        assert "Would a new text have it?" in written and "Yes, the text helps" not in written


def test_the_lecture_has_no_doubt():
    headline, found = in_compare(catalog.lecture())
    assert (headline, found) == (
        "“Bag of words” reduces the error (RMSE) from $93 to $41. That is more than luck.",
        [],
    )


def test_a_costly_column_comes_before_a_cheap_phrase(workspace, reviews, rng):
    high = reviews["y"] > 550
    texts = [
        f"{t} [held]" if h and rng.random() < 0.1 else t for t, h in zip(reviews["text"], high, strict=True)
    ]
    source = np.where(high ^ (rng.random(len(high)) < 0.06), "crowd", "site")
    w = workspace({"text": texts, "y": high * 1, "source": source}, task="classes", others=("source",))
    assert (first(w).column, first(w).verdict) == ("source", "review")
    assert in_compare(w)[0].endswith("Would you know it when the model is used?")


@pytest.mark.slow
def test_two_leaks_that_hide_each_other_are_asked_about_in_turn(workspace, reviews):
    high = reviews["y"] > 550
    texts = [f"[{'up' if h else 'down'}lane] {t}" for t, h in zip(reviews["text"], high, strict=True)]
    w = workspace(
        {"text": texts, "y": high * 1, "desk": np.where(high, "a", "b")}, task="classes", others=("desk",)
    )
    fixed = []
    while found := in_compare(w)[1]:
        fixed.append(found[0].finding.candidate.column)
        w = with_fix(w, found[0].finding)
    assert sorted(fixed) == ["desk", "text"]


@pytest.mark.slow
@pytest.mark.parametrize("made_by", ["a rule", "VADER"])
def test_labels_that_a_program_made_cannot_give_a_score_to_trust(workspace, reviews, rng, made_by):
    opinions = "good great lovely happy nice fine bad awful sad broken poor ugly".split() * 2
    opinions += "superb wonderful pleasant charming terrible horrible nasty dreadful angry glad".split()
    texts = []
    for text in reviews["text"]:
        words = text.split()
        for word in rng.choice(opinions, 3):
            words.insert(rng.integers(1, len(words)), word)
        texts.append(" ".join(words))
    if made_by == "VADER":
        y = np.array([each["compound"] for each in score_all(texts, silent)]) > 0
    else:
        y = np.array([any(word in text.split() for word in ("broken", "poor", "nasty")) for text in texts])
    w = workspace({"text": texts, "y": y * 1}, task="classes")
    assert first(w).kind == "labels"
    assert in_compare(w)[0].endswith("Was the target measured, or chosen by people?")
    assert in_compare(ruled(w, first(w), True))[0].endswith(doubts.CANNOT_TRUST)


def test_a_nearly_perfect_score_with_no_cause_is_a_doubt(workspace, rng):
    words = np.array(["".join(rng.choice(list("bdfgklmnprstaeiou"), 6)) for _ in range(600)])
    y = rng.integers(2, size=800)
    is_from_the_other = rng.random((len(y), 40)) < 0.25
    chosen = rng.integers(300, size=(len(y), 40)) + 300 * (y[:, None] ^ is_from_the_other)
    w = workspace({"text": [" ".join(row) for row in words[chosen]], "y": y}, task="classes")
    headline, [doubt] = in_compare(w)
    assert doubt.finding.candidate.kind == "too_good" and "no check found the cause" in headline
    assert in_compare(ruled(w, doubt.finding, False))[0].effect


def test_blank_texts_that_tell_the_class_are_left_out(workspace, reviews, rng):
    high = reviews["y"] > 550
    texts = np.where(high & (rng.random(len(high)) < 0.7), "", reviews["text"])
    w = workspace({"text": texts, "y": high * 1}, task="classes")
    assert "the blank texts" in in_compare(w)[0]
    assert in_compare(with_fix(w, first(w)))[1] == []


@pytest.mark.slow
@pytest.mark.parametrize("together", [False, True])
def test_copies_of_one_class_are_asked_about_unless_the_split_keeps_them_together(
    workspace, reviews, rng, together
):
    def with_words_dropped(text):
        return " ".join(word for word in text.split() if rng.random() > 0.15)

    copies = [with_words_dropped(text) for text in reviews["text"][:100] * 5]
    columns = {"text": reviews["text"][:700] + copies, "y": [1] * 100 + [0] * 600 + [1] * 500}
    w = replace_at(workspace(columns, task="classes"), "split.copies_together", together)
    found = first(w)
    assert (found.kind, found.is_handled) == ("duplicates", together)
    assert found.with_it > 0.8 > 0.65 > found.without_it
    assert bool(in_compare(w)[1]) != together
    assert ("A plain split would have claimed" in found.message) == together
    if not together:
        assert statuses(with_fix(w, found))["duplicates"] == "passed"


def test_an_answer_that_the_checks_no_longer_ask_for_keeps_its_mark_and_can_be_changed():
    w = replace_at(
        catalog.lecture(), "leakage.rulings", (Ruling("phrase", "description", "Project bike.", True),)
    )
    assert leak_labels.leaks(w, w.recipes[3])
    [found] = [each for each in scan(w) if each.evidence == ("Project bike.",)]
    assert studies.finished(
        "leakage/findings", replace_at(w, "looking.leakage.finding", found.key), silent
    ).headline
    assert not leak_labels.leaks(ruled(w, found, False), w.recipes[3])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_a_shuffled_target_has_no_finding(stories, seed):
    cells = stories.source.cells
    shuffled = np.random.default_rng(seed).permutation(cells.columns[1]).tolist()
    w = replace_at(
        stories, "source.cells", type(cells)(cells.names, [cells.columns[0], shuffled], cells.lines)
    )
    assert scan(w) == [] and in_compare(w)[1] == []
