"""Each kind of finding in words: why it matters, what to ask about it, and what a table without it has."""

from typing import NamedTuple

from cycleswap_gui.workspace.leakage import Check


class CheckCard(NamedTuple):
    """The words on screen for one leak check."""

    title: str
    """The id of its label."""
    why: str
    """Why a finding of this kind matters."""
    passed: str
    """What is true of a table in which the check finds nothing."""
    question: str = ""
    """A yes means that it is no leak. Empty if there is nothing to ask."""
    yes: str = ""
    no: str = ""


_IN_A_NEW_TEXT = ("Would a new text have it?", "A new text would have it", "A new text would not have it")
_KNOWN = ("Would you know it when the model is used?", "I would know it", "I would not know it")

CHECKS: dict[Check, CheckCard] = {
    "column": CheckCard(
        "telling_column",
        "If it is filled in at the outcome or later, it cannot be used to predict.",
        "No other column predicts the target too well.",
        *_KNOWN,
    ),
    "target_in_text": CheckCard(
        "target_in_the_text",
        "A model can read the target there.",
        "No text states its own target more often than it would by luck.",
        *_IN_A_NEW_TEXT,
    ),
    "phrase": CheckCard(
        "repeated_phrase",
        "It may have been added after the outcome, or by the source of these rows.",
        "No repeated phrase tells the target.",
        *_IN_A_NEW_TEXT,
    ),
    "note": CheckCard(
        "closing_remark",
        "They may have been added after the outcome.",
        "The texts do not end with a separate remark that tells the target.",
        *_IN_A_NEW_TEXT,
    ),
    "form": CheckCard(
        "text_format",
        "The rows may come from different sources. Then a model can learn the source, not the meaning.",
        "Capital letters, punctuation, spaces and length do not tell the target.",
        "Would new texts have the same difference?",
        "New texts would have it",
        "New texts would not have it",
    ),
    "labels": CheckCard(
        "labels_from_a_rule",
        "If a program made the target from the text, the model only learns that program's rule.",
        "No simple rule and no sentiment scorer gives the target.",
        "Was the target measured, or chosen by people?",
        "It was measured or chosen",
        "A program made it",
    ),
    "order": CheckCard(
        "row_order",
        "The file may be sorted, or joined from several sources. Do not give a model the row number.",
        "The order of the rows does not predict the target, and no identifier does.",
        *_KNOWN,
    ),
    "duplicates": CheckCard(
        "duplicates",
        "A model that has learned one of them recognises the others.",
        "No copies share their target.",
        "Will new texts be copies of these texts?",
        "They will be copies",
        "They will be new texts",
    ),
    "group": CheckCard(
        "split_by_group",
        "The model recognises the groups that it has learned from.",
        "A split by group gives about the same score.",
        "Will every new row be from a group in this table?",
        "From these groups",
        "From new groups",
    ),
    "time": CheckCard(
        "split_by_time",
        "In real use, a model can learn only from the past.",
        "Learning only from the past gives about the same score.",
        "Will you predict only inside the period of this table?",
        "Only inside this period",
        "For later dates too",
    ),
    "too_good": CheckCard(
        "too_good",
        "Real texts seldom give such a score. The rows may come from different sources, or from a program.",
        "The best score is not nearly perfect. There can still be a leak when the score is ordinary.",
        "Will new texts be this easy to tell apart?",
        "They will be this easy",
        "They will be harder",
    ),
    "proxy": CheckCard(
        "proxy",
        "Leaving the column out does not hide it. This is about fairness, not about when the text was written.",
        "No words both reveal the groups and change which rows get the 20% highest predictions.",
    ),
    "procedure": CheckCard(
        "test_rows_reused",
        "The best of many models is partly lucky, so its score looks too good. Choose with cross-validation on the "
        "training rows, and use the test rows only once, at the end.",
        "Few models have been scored on your test rows.",
    ),
}
