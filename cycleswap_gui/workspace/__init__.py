"""Everything a user can set, as frozen, hashable structs, and the edits to them."""

from cycleswap_gui.workspace.base import Frozen
from cycleswap_gui.workspace.data import (
    Cells,
    DecimalMark,
    Format,
    Generated,
    Imported,
    Kind,
    Roles,
    Skipped,
    Source,
)
from cycleswap_gui.workspace.edits import (
    others_of,
    replace_at,
    shown_text,
    spliced,
    usual_recipe,
    with_format,
    with_text_role,
)
from cycleswap_gui.workspace.lexicon import HardCase, Lexicon, Scope, Scorer, TypedText
from cycleswap_gui.workspace.models import USUAL_DEPTH, Costs, Flag, Learner, Recipe, Split, learner_of
from cycleswap_gui.workspace.settings import Selection, Workspace
from cycleswap_gui.workspace.student import Answer, Student
