"""The draft's keyword flags: how common each is, and the texts that it matches."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.features.keywords import Picked
from cycleswap_gui.engine.flags import Matcher, mentions
from cycleswap_gui.panel import Evidence, Figure, Grid, Panel, Passage, Passages, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, fits, one_text, tables
from cycleswap_gui.studies.features.build import validated_bars, validation_note
from cycleswap_gui.workspace import Workspace, recipes, replace_at, shown_text


@dataclass(frozen=True, eq=False, kw_only=True)
class FlagsPanel(Panel):
    shares: tuple[str, ...]
    """For each flag of the draft, the share of all rows that have it."""


def study(w: Workspace, progress: Progress) -> FlagsPanel:
    w = replace_at(w, "draft.keywords", True)
    problem = tables.problem_of(w, progress)
    corpus, column = one_text.corpus(w, progress, w.draft), shown_text(w, w.draft)
    found = [mentions(flag, corpus, progress) for flag in w.draft.flags]
    shares = [
        (each.affirmed if flag.skip_negated else each.at_all)[problem.rows].mean()
        for flag, each in zip(w.draft.flags, found, strict=True)
    ]
    rest = replace_at(w.draft, "keywords", False)
    said, bars = validated_bars(w, progress, rest if rest.has_text else None)
    note, examples = (
        validation_note(w),
        Passages(
            "No flags yet",
            (Passage("", "Choose “New flag”, and type words that you think are important."),),
            id="matches",
        ),
    )
    if found:
        index = min(w.looking.flag, len(found) - 1)
        flag, each, train = w.draft.flags[index], found[index], np.sort(fits.training_rows(w, progress))
        negated, affirmed = train[(each.at_all & ~each.affirmed)[train]], train[each.affirmed[train]]
        matcher, name = Matcher(flag), wording.quoted(flag.title)
        passages = [
            evidence.excerpt(caption, corpus.at(row), evidence.flag_marks(matcher, corpus.at(row)), 200)
            for caption, rows in (("Negated", negated[:3]), ("", affirmed[:8]))
            for row in rows
        ]
        examples = Passages(
            f"Texts that match {name}" if passages else f"No training text matches {name}",
            tuple(passages),
            id="matches",
        )
        if len(negated):
            fate = (
                "The flag is 0 there."
                if flag.skip_negated
                else "The flag is 1 there too, unless you choose “Skip negated”."
            )
            note = f"In {wording.counted(len(negated), 'training text')}, "
            note += f"the words of {name} come only after a word like “no”. {fate}"
    picked = (
        [
            b
            for b in fits.fitted(w, w.draft, progress).blocks
            if isinstance(b, Picked) and b.column.name == column
        ]
        if w.draft.picked
        else []
    )
    shown: Figure = examples
    if picked and not found:
        names, train = picked[0].names, fits.training_rows(w, progress)
        counts = picked[0].values(picked[0].column, train, progress).mean(axis=0)
        rows = list(zip(names, map(wording.percent, np.ravel(counts)), strict=True))
        tokeniser = picked[0].vocabulary.tokeniser
        proofs = [
            Evidence(f"Training texts with “{name}”", train, name, tokeniser, column=column) for name in names
        ]
        shown = Grid(
            "Keywords suggested from the training rows",
            trs("word", "texts"),
            rows,
            frozenset({1}),
            evidence=proofs,
            id="suggested",
        )
    elif picked:
        words = ", ".join(picked[0].names[:30])
        note = f"These keywords are suggested from the training rows, and chosen again in each fold: {words}. {note}"
    if rest.has_text:
        note = f"This model also has these features: {recipes.describe(rest)}. {note}"
    each_column = "The model has each flag once for each text column. " * (len(w.draft.texts(w.roles)) > 1)
    note = one_text.note(w, w.draft) + each_column + note
    return FlagsPanel(said, ((shown, bars),), note, shares=tuple(map(wording.percent, shares)))
