"""Lessons as data. docs/reference/lesson-format.md describes their files.

- `structure`: a lesson, its steps and their choices.
- `live_results`: how a lesson writes a live result, such as {score Baseline}, and a condition on it.
- `settings`: the workspace that each step starts from.
- `checking`: the mistakes that a lesson can have.
- `reading`: a lesson from a file, from the app's resources or from a workspace.
"""

from cycleswap_gui.content.lessons.checking import check, naming_mistakes
from cycleswap_gui.content.lessons.live_results import COMPARISONS, LIVE_RESULT, conditions, names_in
from cycleswap_gui.content.lessons.reading import SHIPPED, own, parse, read, shipped
from cycleswap_gui.content.lessons.settings import (
    model_index,
    settings_of,
    with_all_settings,
    with_own_rows,
    without_cells,
    workspace_for,
)
from cycleswap_gui.content.lessons.structure import (
    MOST_CONTROLS,
    OTHERWISE,
    OWN,
    UNTOLD,
    Choice,
    Lesson,
    LiveBar,
    Step,
    letter,
    needs_work,
    tolerance_of,
)

__all__ = [
    "COMPARISONS",
    "LIVE_RESULT",
    "MOST_CONTROLS",
    "OTHERWISE",
    "OWN",
    "SHIPPED",
    "UNTOLD",
    "Choice",
    "Lesson",
    "LiveBar",
    "Step",
    "check",
    "conditions",
    "letter",
    "model_index",
    "names_in",
    "naming_mistakes",
    "needs_work",
    "own",
    "parse",
    "read",
    "settings_of",
    "shipped",
    "tolerance_of",
    "with_all_settings",
    "with_own_rows",
    "without_cells",
    "workspace_for",
]
