"""The draft's keyword flags: how common each is, and the texts that it matches."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui import screen_hints
from cycleswap_gui.engine.features.keywords import Picked
from cycleswap_gui.engine.language.flags import Matcher, flagged, mentions
from cycleswap_gui.panel import Evidence, Figure, Grid, Panel, Passage, Passages, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import evidence, fits, one_text, tables
from cycleswap_gui.studies.features.build import validated_bars, validation_note
from cycleswap_gui.workspace import Flag, Workspace, recipes, replace_at, shown_text

NEGATED_EXAMPLES = 3
OTHER_EXAMPLES = 8
LISTED_KEYWORDS = 30
NO_FLAGS = Passages(
    "No flags yet",
    (Passage("", screen_hints.ADD_A_FLAG),),
    id="matches",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class FlagsPanel(Panel):
    """The result, with what the list of flags shows beside each."""

    shares: tuple[str, ...]
    """For each flag of the draft, the share of all rows that have it."""


def study(w: Workspace, progress: Progress) -> FlagsPanel:
    """Show the draft's score with its flags switched on, beside the texts that the selected flag matches."""
    without_flags = replace_at(w.draft, "keywords", False)
    w = replace_at(w, "draft.keywords", True)
    flags = w.draft.flags
    rows = tables.problem_of(w, progress).rows
    corpus = one_text.corpus(w, progress, w.draft)
    shares = tuple(wording.percent(flagged(flag, corpus, progress)[rows].mean()) for flag in flags)
    headline, scores = validated_bars(w, progress, without_flags if without_flags.has_text else None)
    picked = _picked_keywords(w, progress)

    examples: Figure = NO_FLAGS
    negation_note = ""
    if flags:
        examples, negation_note = _matches(w, flags[min(w.looking.flag, len(flags) - 1)], progress)
    elif picked:
        examples = _suggested(w, picked, progress)

    notes = []
    if len(w.draft.texts(w.roles)) > 1:
        notes.append("The model has each flag once for each text column.")
    if without_flags.has_text:
        notes.append(f"This model also has these features: {recipes.describe(without_flags)}.")
    if picked and flags:
        words = ", ".join(picked.names[:LISTED_KEYWORDS])
        notes.append(
            f"These keywords are suggested from the training rows, and chosen again in each fold: {words}."
        )
    notes.append(negation_note or validation_note(w))
    return FlagsPanel(
        headline, ((examples, scores),), one_text.note(w, w.draft) + " ".join(notes), shares=shares
    )


def _picked_keywords(w: Workspace, progress: Progress) -> Picked | None:
    """Return the keywords that the draft picked from the shown text column, or None if it picks none."""
    if not w.draft.picked:
        return None
    for block in fits.fitted(w, w.draft, progress).blocks:
        if isinstance(block, Picked) and block.column.name == shown_text(w, w.draft):
            return block
    return None


def _matches(w: Workspace, flag: Flag, progress: Progress) -> tuple[Passages, str]:
    """Return some training texts that the flag matches, and a note if it is negated in any."""
    corpus = one_text.corpus(w, progress, w.draft)
    train = np.sort(fits.training_rows(w, progress))
    mentioned = mentions(flag, corpus, progress)
    affirmed = train[mentioned.affirmed[train]]
    negated = train[mentioned.at_all[train] & ~mentioned.affirmed[train]]
    matcher = Matcher(flag)
    passages = tuple(
        evidence.excerpt(caption, corpus.at(row), evidence.highlights_of_flag(matcher, corpus.at(row)), 200)
        for caption, rows in (("Negated", negated[:NEGATED_EXAMPLES]), ("", affirmed[:OTHER_EXAMPLES]))
        for row in rows
    )
    name = wording.quoted(flag.title)
    title = f"Texts that match {name}" if passages else f"No training text matches {name}"
    examples = Passages(title, passages, id="matches")
    if not len(negated):
        return examples, ""
    note = f"In {wording.counted(len(negated), 'training text')}, the words of {name} come only after a word like “no”."
    if flag.skip_negated:
        return examples, f"{note} The flag is 0 there."
    return examples, f"{note} The flag is 1 there too, unless you choose “Skip negated”."


def _suggested(w: Workspace, picked: Picked, progress: Progress) -> Grid:
    """Return the picked keywords, each with the share of training texts that have it."""
    train = fits.training_rows(w, progress)
    shares = np.ravel(picked.values(picked.column, train, progress).mean(axis=0))
    tokeniser = picked.vocabulary.tokeniser
    return Grid(
        "Keywords suggested from the training rows",
        trs("word", "texts"),
        list(zip(picked.names, map(wording.percent, shares), strict=True)),
        frozenset({1}),
        evidence=[Evidence.in_training(name, train, picked.column.name, tokeniser) for name in picked.names],
        id="suggested",
    )
