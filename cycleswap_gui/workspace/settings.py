"""The workspace: every group of settings in one struct."""

from typing import Annotated, Literal

from msgspec import Meta

from cycleswap_gui.workspace.base import Frozen
from cycleswap_gui.workspace.data import DataSelection, Imported, Roles, Source
from cycleswap_gui.workspace.explore import Explore, ExploreSelection
from cycleswap_gui.workspace.game import Game, GameSelection
from cycleswap_gui.workspace.leakage import Leakage, LeakageSelection
from cycleswap_gui.workspace.lexicon import HardCase, Lexicon, TypedText
from cycleswap_gui.workspace.marking import Grade, Marking
from cycleswap_gui.workspace.models import Costs, Recipe, Split, TargetScale
from cycleswap_gui.workspace.report import Report
from cycleswap_gui.workspace.student import Answer, Changes, Student


class Selection(Frozen, frozen=True):
    """What is selected on screen. Changing it is not work: it is neither undone nor saved."""

    search: str = ""
    sort: str = ""
    descending: bool = False
    column: int = 0
    text: str = ""
    """Of several text columns, the one that views about one text show."""
    word: int = -1
    """A place in the typed text."""
    lexicon_search: str = ""
    lexicon_word: str = ""
    edited_only: bool = False
    scorer: str = ""
    hard_case: int = 0
    hard_cases_by_meaning: bool = False
    """Meaning scores the hard cases too. It must read a sample of the table first, so it waits to be asked."""
    flag: int = 0
    model: int = -1
    """An index into the recipes; -1 is the best honest model."""
    many_splits: bool = False
    detail: str = ""
    of_class: str = ""
    by_column: str = ""
    proxy: str = ""
    controls: tuple[str, ...] | None = None
    rewrite: bool = False
    new_row: int = -1
    follow: Literal["", "words", "meaning"] = ""
    """What the typed text is followed to. "" goes by the draft."""
    data: DataSelection = DataSelection()
    section: int = -2
    """An index into the report's sections; -2 is its title, and -1 its summary."""
    leakage: LeakageSelection = LeakageSelection()
    explore: ExploreSelection = ExploreSelection()
    game: GameSelection = GameSelection()


class Workspace(Frozen, frozen=True):
    """Everything that the user has set, written or selected. Every result is calculated from this alone."""

    source: Source
    roles: Roles
    recipes: Annotated[tuple[Recipe, ...], Meta(min_length=1)]
    """The comparison. The first is the baseline."""
    draft: Recipe = Recipe()
    """The recipe that is being built in the Features tab."""
    split: Split = Split()
    scaling: Literal["standardise", "powers of ten"] = "standardise"
    target_scale: TargetScale = "as it is"
    never_negative: bool = False
    """In the test, too, predictions stay among the target's possible values. For new rows they always do."""
    tuned: bool = False
    """It has the defaults of an opened table, not scikit-learn's: for the metric, and for the models that views make."""
    metric: str = ""
    """A key of `MEASURES`; "" is the usual one for the task."""
    reveal: bool = False
    """Whether the hidden columns of generated data are shown."""
    lexicon: Lexicon = Lexicon()
    typed: TypedText = TypedText()
    pinned: tuple[TypedText, ...] = ()
    new_rows: Imported | None = None
    """A second table, whose target is to be predicted."""
    hard_cases: tuple[HardCase, ...] | None = None
    """None is the list that ships with the app."""
    costs: Costs = Costs()
    leakage: Leakage = Leakage()
    explore: Explore = Explore()
    game: Game = Game()
    student: Student = Student()
    answers: tuple[Answer, ...] = ()
    changes: tuple[Changes, ...] = ()
    notes: str = ""
    report: Report = Report()
    lesson: str = ""
    """A lesson that was written on this work: JSON with the keys of a lesson file."""
    grades: tuple[Grade, ...] = ()
    """The marks that the lecturer has given to answers to that lesson."""
    marking: Marking = Marking()
    sentences: bool = True
    """An assignment can switch off the sentences that interpret a result."""
    looking: Selection = Selection()
