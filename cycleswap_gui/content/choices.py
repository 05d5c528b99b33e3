"""What a view can show for a workspace. Its controls and its study both read these."""

from msgspec.structs import replace

from cycleswap_gui.workspace import Recipe, Workspace
from cycleswap_gui.workspace.edits import shown_text_alone
from cycleswap_gui.workspace.models import MEASURES


def measures_of(w: Workspace) -> dict[str, str]:
    return MEASURES[w.roles.task]


def details_of(w: Workspace) -> tuple[str, ...]:
    by_task = (
        ("confusion_matrix", "roc_and_precision_recall")
        if w.roles.task == "classes"
        else ("predicted_against_actual", "misses_by_size_of_target")
    )
    sentences = ["strongest_sentences"] if any(recipe.explained_by_sentence for recipe in w.recipes) else []
    first = ("coefficients", "strongest_words", *sentences, "what_it_leans_on", "training_against_test")
    return (*first, *by_task, "worst_predictions", "where_text_helped_and_hurt", "scores_by_group")


def followed(w: Workspace) -> str:
    """What “Words to numbers” follows a text to: the user's choice, or else what suits the model being built."""
    if w.looking.follow:
        return w.looking.follow
    return "meaning" if w.draft.explained_by_sentence and not w.draft.has_vocabulary else "words"


def proxy_features(w: Workspace) -> dict[str, Recipe]:
    """Each text feature that is one column, or is summed up in one, as a recipe of that feature alone."""
    alone = shown_text_alone(w, learner="mean")
    flags = {
        f"flag: {flag.title}": replace(alone, keywords=True, flags=(flag,))
        for flag in w.draft.flags
        if flag.words.strip()
    }
    kinds = {"length": replace(alone, length=True), "sentiment": replace(alone, sentiment=True)}
    return kinds | flags | {"meaning": replace(alone, meaning=True)}


def proxy_controls(w: Workspace) -> tuple[str, ...]:
    """Until the user chooses, the first other column is held constant, which leaves the rest to try."""
    usual = w.roles.others[:1] if len(w.roles.others) > 1 else ()
    return usual if w.looking.controls is None else w.looking.controls
