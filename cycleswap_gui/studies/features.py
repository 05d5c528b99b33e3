"""The Features tab: the recipe being built, judged on training rows alone."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.features.block import OTHER_KINDS, Block, dense
from cycleswap_gui.engine.features.flags import Matcher, mentions
from cycleswap_gui.engine.features.words import Vocabulary
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.studies import evidence, fits, tables, wording
from cycleswap_gui.studies.figures import Bar, Bars, Evidence, Figure, Grid, Panel, Passage, Passages, Tone
from cycleswap_gui.workspace import Recipe, Workspace, changed

PREVIEW_ROWS = 6
PREVIEW_WORDS = 30


def _note(w: Workspace) -> str:
    return f"Judged by cross-validation on the training rows. {fits.choice_note(w)}"


def _verdict(w: Workspace, progress: Progress) -> tuple[str, Bars]:
    """The draft against the first honest model or, if that is clearly better, against its own learner with no text."""
    metric, what = fits.metric_of(w), fits.score_name(fits.metric_of(w))

    def bar(label: str, recipe: Recipe, tone: Tone) -> Bar:
        score = fits.validated(w, recipe, progress).score(metric)
        return Bar(label, score, fits.score_text(metric, score), tone)

    first = next((recipe for recipe in w.recipes if not fits.leaks(w, recipe)), Recipe("Baseline"))
    bars, rival = [bar(fits.label(w, first), first, fits.tone(w, first))], "the baseline's {}"
    if twin := fits.twin_of(w, w.draft):
        alone = bar("Same learner, no text", twin, "baseline")
        if fits.gain(metric, bars[0].value, alone.value) > 0.02 * abs(bars[0].value):
            bars, rival = [*bars, alone], "{} with no text"
    leaks = fits.leaks(w, w.draft)
    mine = bar(fits.label(w, changed(w.draft, "name", "This recipe")), w.draft, "leak" if leaks else "honest")
    before, after = fits.score_pair(w, metric, bars[-1].value, mine.value)
    if not w.draft.has_text:
        said = f"With no text feature, {what} is {after}. Switch one on."
    elif leaks:
        said = f"This recipe leaks, so {what} of {after} is too good to be true."
    else:
        better = fits.gain(metric, bars[-1].value, mine.value) > 0 and before != after
        said = f"With these features {what} is {after}, {'' if better else 'no '}better than {rival.format(before)}."
    return said, Bars(
        f"{metric.title}, cross-validated on training rows", fits.axis(w, metric), (*bars, mine)
    )


def build(w: Workspace, progress: Progress) -> Panel:
    said, bars = _verdict(w, progress)
    return Panel(
        said, ((bars,), (_preview(w, fits.fitted(w, w.draft, progress), progress),)), _note(w), (2, 3)
    )


def _preview(w: Workspace, model: Model, progress: Progress) -> Grid:
    """The first training rows as the learner gets them, before scaling. Of many words, those in these rows."""
    problem = tables.problem_of(w, progress)
    inputs, rows = problem.inputs(w.draft.archived, progress), np.sort(model.train)[:PREVIEW_ROWS]
    headers, columns = ["text"], [[inputs.corpus.at(row) for row in rows]]
    for block in sorted(model.blocks, key=lambda block: block.kind in OTHER_KINDS):
        values = dense(block.values(inputs, rows, progress))
        shown: Indices = np.arange(len(block.names))
        if len(shown) > PREVIEW_WORDS:
            used = values != 0
            shown = np.lexsort((used.argmax(axis=0), ~used.any(axis=0)))[:PREVIEW_WORDS]
        for n in shown:
            headers.append(_header(block, block.names[n]))
            columns.append([wording.number(v, 0 if v % 1 == 0 else None) for v in values[:, n]])
    more = f" ({len(headers) - 1} shown)" if len(headers) - 1 < model.columns else ""
    return Grid(
        f"The model sees {wording.counted(model.columns, 'column')}{more}",
        tuple(headers),
        list(zip(*columns, strict=True)),
        frozenset(range(1, len(headers))),
        wide=0,
        wrap=True,
        evidence=[Evidence("This row", np.array([row])) for row in rows],
    )


def _header(block: Block, name: str) -> str:
    if block.kind == "category":
        return f"{block.title}: {name}"
    return {"counts": f"“{name}”", "picked": f"has “{name}”", "tfidf": f"“{name}” TF-IDF"}.get(
        block.kind, name
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class FlagsPanel(Panel):
    shares: tuple[str, ...]
    """For each flag of the draft, the share of all rows that have it."""


def flags(w: Workspace, progress: Progress) -> FlagsPanel:
    w = changed(w, "draft.keywords", True)
    problem = tables.problem_of(w, progress)
    corpus = problem.inputs(w.draft.archived, progress).corpus
    found = [mentions(flag, corpus, progress) for flag in w.draft.flags]
    shares = [
        (each.affirmed if flag.skip_negated else each.at_all)[problem.rows].mean()
        for flag, each in zip(w.draft.flags, found, strict=True)
    ]
    said, bars = _verdict(w, progress)
    note, examples = (
        _note(w),
        Passages(
            "No flags yet", (Passage("", "Choose “New flag”, and type words that you expect to matter."),)
        ),
    )
    if found:
        index = min(w.looking.flag, len(found) - 1)
        flag, each, train = w.draft.flags[index], found[index], np.sort(fits.training_rows(w, progress))
        negated, affirmed = train[(each.at_all & ~each.affirmed)[train]], train[each.affirmed[train]]
        matcher, name = Matcher(flag), wording.quoted(flag.name or flag.words)
        passages = [
            evidence.excerpt(caption, corpus.at(row), evidence.flag_marks(matcher, corpus.at(row)), 200)
            for caption, rows in (("Negated", negated[:3]), ("", affirmed[:8]))
            for row in rows
        ]
        examples = Passages(
            f"Texts that match {name}" if passages else f"No training text matches {name}", tuple(passages)
        )
        if len(negated):
            fate = (
                "They are left out."
                if flag.skip_negated
                else "They count too, unless you tick “Skip negated”."
            )
            note = f"{wording.counted(len(negated), 'training text')} mention {name} only after a word like “no”. {fate}"
    picked = (
        [b for b in fits.fitted(w, w.draft, progress).blocks if b.kind == "picked"] if w.draft.picked else []
    )
    shown: Figure = examples
    if picked and not found:
        names, train = picked[0].names, fits.training_rows(w, progress)
        counts = picked[0].values(problem.inputs(w.draft.archived, progress), train, progress).mean(axis=0)
        rows = list(zip(names, map(wording.percent, np.ravel(counts)), strict=True))
        proofs = [Evidence(f"Training texts with “{name}”", train, name) for name in names]
        shown = Grid(
            "Suggested from training rows, and again in each fold",
            ("Word", "Texts"),
            rows,
            frozenset({1}),
            evidence=proofs,
        )
    elif picked:
        note = (
            f"Suggested from training rows, and again in each fold: {', '.join(picked[0].names[:30])}. {note}"
        )
    return FlagsPanel(said, ((shown, bars),), note, shares=tuple(map(wording.percent, shares)))


def vocabulary(w: Workspace, progress: Progress) -> Panel:
    """Which words become columns, and why the others do not."""
    problem, train = tables.problem_of(w, progress), fits.training_rows(w, progress)
    corpus = problem.inputs(w.draft.archived, progress).corpus
    words = Vocabulary.learn(w.draft, corpus, train, progress)
    frequency = words.frequency
    stopped, plain = [], words
    if words.tokeniser.stop_words:
        plain = Vocabulary.learn(Recipe(min_df=1), corpus, train, progress)
        stopped = [n for n in plain.columns if plain.counts.names[n] in words.tokeniser.stop_words]
    common, rare = (
        np.flatnonzero(frequency > words.most),
        np.flatnonzero((frequency > 0) & (frequency < words.fewest)),
    )

    def commonest(of: Vocabulary, columns: Indices, why: str) -> list[tuple[Vocabulary, int, str]]:
        return [(of, n, why) for n in columns[np.argsort(-of.frequency[columns], kind="stable")[:300]]]

    def grid(title: str, entries: list[tuple[Vocabulary, int, str]], why: bool) -> Grid:
        rows = [(of.counts.names[n], f"{of.frequency[n]:,}", reason)[: 2 + why] for of, n, reason in entries]
        proofs = [
            Evidence(f"Training texts with “{of.counts.names[n]}”", train, of.counts.names[n], of.tokeniser)
            for of, n, _ in entries
        ]
        return Grid(title, ("Word", "Texts", "Why")[: 2 + why], rows, frozenset({1}), wide=0, evidence=proofs)

    dropped = [
        *commonest(words, common, "too common (max_df)"),
        *commonest(plain, np.array(stopped, np.intp), "stop word"),
        *commonest(words, rare, "too rare (min_df)"),
    ]
    lost = len(common) + len(rare) + len(stopped)
    zeros = 1 - frequency[words.columns].sum() / (len(train) * len(words.columns))
    kind = "words and pairs" if words.tokeniser.pairs else "words"
    said = (
        f"{len(words.columns):,} of {len(words.columns) + lost:,} {kind} become columns, "
        f"and {wording.percent(zeros, 1)} of their cells are 0."
    )
    used = "" if w.draft.has_vocabulary else " Switch on bag of words or TF-IDF in Build to use them."
    return Panel(
        said,
        (
            (
                grid(f"Kept: {len(words.columns):,}", commonest(words, words.columns, ""), False),
                grid(f"Dropped: {lost:,}", dropped, True),
            ),
        ),
        f"Learned from the {len(train):,} training rows; the commonest are listed.{used}",
    )
