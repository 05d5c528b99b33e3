"""The draft's keyword flags: how common each is, and the texts that it matches."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.features.keywords import Picked
from cycleswap_gui.engine.language.flags import Matcher, flagged, mentions
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import Evidence, Figure, Grid, Panel, Passage, Passages, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, fits, one_text, tables
from cycleswap_gui.studies.features.build import validated_bars, validation_note
from cycleswap_gui.workspace import Flag, Workspace, recipes, replace_at, shown_text

NO_FLAGS = Passages(
    "No flags yet",
    (Passage("", "Choose “New flag”, and type words that you think are important."),),
    id="matches",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class FlagsPanel(Panel):
    shares: tuple[str, ...]
    """For each flag of the draft, the share of all rows that have it."""


def _matches(w: Workspace, flag: Flag, progress: Progress) -> tuple[Passages, str]:
    """Some training texts that the flag matches, and a note if it is negated in any."""
    corpus, train = one_text.corpus(w, progress, w.draft), np.sort(fits.training_rows(w, progress))
    found, matcher, name = mentions(flag, corpus, progress), Matcher(flag), wording.quoted(flag.title)
    negated, affirmed = train[(found.at_all & ~found.affirmed)[train]], train[found.affirmed[train]]
    passages = tuple(
        evidence.excerpt(caption, corpus.at(row), evidence.flag_marks(matcher, corpus.at(row)), 200)
        for caption, rows in (("Negated", negated[:3]), ("", affirmed[:8]))
        for row in rows
    )
    title = f"Texts that match {name}" if passages else f"No training text matches {name}"
    note = f"In {wording.counted(len(negated), 'training text')}, the words of {name} come only after a word like “no”. "
    note += (
        "The flag is 0 there."
        if flag.skip_negated
        else "The flag is 1 there too, unless you choose “Skip negated”."
    )
    return Passages(title, passages, id="matches"), note * bool(len(negated))


def _suggested(picked: Picked, train: Indices, progress: Progress) -> Grid:
    shares, tokeniser = (
        picked.values(picked.column, train, progress).mean(axis=0),
        picked.vocabulary.tokeniser,
    )
    return Grid(
        "Keywords suggested from the training rows",
        trs("word", "texts"),
        list(zip(picked.names, map(wording.percent, np.ravel(shares)), strict=True)),
        frozenset({1}),
        evidence=[Evidence.in_training(name, train, picked.column.name, tokeniser) for name in picked.names],
        id="suggested",
    )


def study(w: Workspace, progress: Progress) -> FlagsPanel:
    w, rest = replace_at(w, "draft.keywords", True), replace_at(w.draft, "keywords", False)
    rows, corpus, flags = (
        tables.problem_of(w, progress).rows,
        one_text.corpus(w, progress, w.draft),
        w.draft.flags,
    )
    shares = tuple(wording.percent(flagged(flag, corpus, progress)[rows].mean()) for flag in flags)
    said, bars = validated_bars(w, progress, rest if rest.has_text else None)
    shown: Figure
    shown, note = (
        _matches(w, flags[min(w.looking.flag, len(flags) - 1)], progress) if flags else (NO_FLAGS, "")
    )
    note = note or validation_note(w)
    blocks = fits.fitted(w, w.draft, progress).blocks if w.draft.picked else []
    picked = next(
        (b for b in blocks if isinstance(b, Picked) and b.column.name == shown_text(w, w.draft)), None
    )
    if picked and not flags:
        shown = _suggested(picked, fits.training_rows(w, progress), progress)
    elif picked:
        words = ", ".join(picked.names[:30])
        note = f"These keywords are suggested from the training rows, and chosen again in each fold: {words}. {note}"
    if rest.has_text:
        note = f"This model also has these features: {recipes.describe(rest)}. {note}"
    each_column = "The model has each flag once for each text column. " * (len(w.draft.texts(w.roles)) > 1)
    return FlagsPanel(said, ((shown, bars),), one_text.note(w, w.draft) + each_column + note, shares=shares)
