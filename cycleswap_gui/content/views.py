"""The tabs and their views, in order.

An id, such as "models/compare", names one result. Lessons and reports hold ids.
Most views show one. A view in `PARTS` shows one of several, so each of those ids means the view with that part selected.
"""

from cycleswap_gui.panel.labels import as_id, tr

TABS = {
    "data": ("table", "picture", "left_out"),
    "lexicon": ("try_a_text", "word_ratings", "compare_scorers", "describe_this_bike"),
    "features": ("build", "words_to_numbers", "proxies"),
    "models": ("compare", "inside_a_model", "tuning", "predict"),
    "leakage": ("break_the_rules", "findings", "hunt_the_leak"),
    "explore": ("words", "topics", "aspects", "measure"),
    "report": ("preview",),
}
PARTS = {
    "lexicon/word_ratings": ("lexicon/fit_to_this_data", "lexicon/word_list"),
    "lexicon/compare_scorers": ("lexicon/other_scorers", "lexicon/hard_cases"),
    "features/build": ("features/build", "features/keyword_flags"),
    "features/words_to_numbers": ("features/follow_a_text", "features/words_kept"),
    "models/tuning": ("models/tuning", "models/threshold"),
    "models/predict": ("lexicon/predict_from_it", "models/predict_new_rows"),
    "leakage/break_the_rules": ("leakage/archived_text", "leakage/break_the_rules"),
}
"""A view opens on its first part."""
FILES = {
    "data/left_out": "data/clean",
    "lexicon/fit_to_this_data": "lexicon/words_with_no_rating",
    "lexicon/word_list": "lexicon/all_rated_words",
    "lexicon/other_scorers": "lexicon/scorers_on_this_table",
    "lexicon/predict_from_it": "models/predict_from_a_text",
    "features/follow_a_text": "features/from_a_text_to_numbers",
    "features/words_kept": "features/words_that_become_columns",
}
"""A file is named after what the screen shows. These ids differ from that, and stay because users' files have them."""
CONDITIONAL = ("explore/measure",)
"""The views that are offered only on data that they can apply to. The study of each has a function `applies`.

A lesson, a report or the self-test can still open such a view by its id. It then says what the data lacks.
"""
VIEWS = tuple(f"{tab}/{name}" for tab, names in TABS.items() for name in names)


def parts(view: str) -> tuple[str, ...]:
    """Return the ids of the results that a view can show. A view without parts shows only its own."""
    return PARTS.get(view, (view,))


VIEW_OF = {id: view for view in VIEWS for id in parts(view)}
IDS = tuple(VIEW_OF)


def id_of(written: str) -> str:
    """Return the id of the result that a lesson names. The caller checks that there is such a result.

    A lesson may write "models/inside_a_model" as "Models/Inside a model". A view's name means its first part.
    """
    id = "/".join(map(as_id, written.split("/")))
    if id in VIEW_OF:
        return id
    for view in VIEWS:
        tab = view.partition("/")[0]
        if id == f"{tab}/{as_id(title(view))}":
            return parts(view)[0]
    return parts(id)[0]


def file_of(id: str) -> str:
    """The path of a result's study below `studies/`, and of a view's class below `ui/tabs/`."""
    return FILES.get(id, id)


def title(id: str) -> str:
    """Return the title on screen of a tab, a view or a part."""
    return tr(id.rpartition("/")[2], "views")
