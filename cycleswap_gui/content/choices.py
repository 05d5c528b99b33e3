"""What a view can show for a workspace. Its controls and its study both read these."""

from msgspec.structs import replace

from cycleswap_gui.workspace import Recipe, Workspace
from cycleswap_gui.workspace.edits import shown_text_alone
from cycleswap_gui.workspace.models import MEASURES


def measures_of(w: Workspace) -> dict[str, str]:
    """Return the metrics that suit the target: each one's key, with its title."""
    return MEASURES[w.roles.task]


def details_of(w: Workspace) -> tuple[str, ...]:
    """Return the ids of the details that “Inside a model” offers, in its order."""
    details = ["coefficients", "strongest_words"]
    if any(recipe.explained_by_sentence for recipe in w.recipes):
        details.append("strongest_sentences")
    details += ["what_it_leans_on", "training_against_test"]
    if w.roles.task == "classes":
        details += ["confusion_matrix", "roc_and_precision_recall"]
    else:
        details += ["predicted_against_actual", "misses_by_size_of_target"]
    details += ["worst_predictions", "where_text_helped_and_hurt", "scores_by_group"]
    return tuple(details)


def followed(w: Workspace) -> str:
    """Return what “Words to numbers” follows a text to: the user's choice, or else what suits the new model."""
    if w.looking.follow:
        return w.looking.follow
    return "meaning" if w.draft.explained_by_sentence and not w.draft.has_vocabulary else "words"


def proxy_features(w: Workspace) -> dict[str, Recipe]:
    """Return the features that “Proxies” offers, each as a recipe of that feature alone.

    They are the text features that are one column, or that can be summed up in one.
    """
    alone = shown_text_alone(w, learner="mean")
    flags = {
        f"flag: {flag.title}": replace(alone, keywords=True, flags=(flag,))
        for flag in w.draft.flags
        if flag.words.strip()
    }
    kinds = {"length": replace(alone, length=True), "sentiment": replace(alone, sentiment=True)}
    return kinds | flags | {"meaning": replace(alone, meaning=True)}


def proxy_controls(w: Workspace) -> tuple[str, ...]:
    """Return the columns that “Proxies” holds constant.

    Until the user chooses, it is the first of the other columns, if that leaves some for the user to try.
    """
    if w.looking.controls is not None:
        return w.looking.controls
    return w.roles.others[:1] if len(w.roles.others) > 1 else ()
