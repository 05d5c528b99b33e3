"""The tabs and their views, in order. A view's id, such as "models/compare", is also the path of its code."""

from cycleswap_gui.panel.labels import as_id, tr

TABS = {
    "data": ("table", "picture", "left_out"),
    "lexicon": (
        "try_a_text",
        "predict_from_it",
        "describe_this_bike",
        "word_list",
        "fit_to_this_data",
        "other_scorers",
        "hard_cases",
    ),
    "features": ("build", "keyword_flags", "words_kept", "follow_a_text", "proxies"),
    "models": ("compare", "inside_a_model", "tuning", "threshold", "predict_new_rows"),
    "leakage": ("archived_text", "findings", "break_the_rules", "hunt_the_leak"),
    "explore": ("words", "topics", "aspects", "measure"),
    "report": ("preview",),
}
IDS = tuple(f"{tab}/{name}" for tab, names in TABS.items() for name in names)


def id_of(written: str) -> str:
    """A lesson may write "models/inside_a_model" as "Models/Inside a model"."""
    return "/".join(map(as_id, written.split("/")))


def title(id: str) -> str:
    """Of a tab or a view."""
    return tr(id.rpartition("/")[2], "views")
