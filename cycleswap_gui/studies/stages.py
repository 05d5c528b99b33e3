"""Early results: how a caller asks a study for less than its final result, so that the window need not wait.

A study that is given a plain workspace always returns its final result. For less, the caller puts a `Stage` on the
workspace with `at_stage`. A stage can leave out two things:

- The later *steps* of a slow study, such as the models that Compare has not fitted yet. The panel is then `partial`.
- The leak scan. The panel is then `checking`, and its headline and each of its figures say so.

What is in the cache never changes a result. It only tells the caller which stage is worth asking for: see
`by_id.next_panel`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeVar

from msgspec import structs

from cycleswap_gui.panel import Claim, Panel
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.base import Frozen

T = TypeVar("T")
P = TypeVar("P", bound=Panel)
CHECKING = "Still checking for leaks…"


class Stage(Frozen, frozen=True):
    """How much of its work a study is asked to do. The defaults ask for all of it."""

    steps: int | None = None
    """How many of its steps to do; None for all. A study that has steps says what one is, and the others ignore this."""
    leak_scan: Literal["wait", "refuse to wait", "skip"] = "wait"
    """What to do when the leak scan's result is needed.

    "wait" runs the scan. "refuse to wait" uses a finished scan, and otherwise raises `ScanNotDone`.
    "skip" goes on without the scan, even if it is finished, so a leak label may be missing.
    """


FINAL = Stage()


class ScanNotDone(Exception):
    """The study needs the leak scan, which has not finished, and its stage says not to wait for it."""


class _StagedWorkspace(Workspace, frozen=True, kw_only=True):
    """A workspace on its way to a study. The stage is not a field of `Workspace`, so no file or lesson can set it."""

    stage: Stage


def stage_of(w: Workspace) -> Stage:
    """Return the stage that the caller asked for. It stays on every workspace that is made from `w` by `replace`."""
    return w.stage if isinstance(w, _StagedWorkspace) else FINAL


def at_stage(w: Workspace, stage: Stage) -> Workspace:
    """Return the same settings, asking for this stage. For `FINAL`, that is a plain workspace."""
    settings = {name: getattr(w, name) for name in Workspace.__struct_fields__}
    if stage == FINAL:
        return Workspace(**settings)
    return _StagedWorkspace(**settings, stage=stage)


def without_the_scan(w: Workspace) -> Workspace:
    """Return `w`, asking to skip the leak scan. For what is shown, use `panel_without_waiting`."""
    return at_stage(w, structs.replace(stage_of(w), leak_scan="skip"))


def ask_without_waiting(work: Callable[[Workspace], T], w: Workspace) -> tuple[T, bool]:
    """Do some work without waiting for the leak scan. Return its result, and whether the scan had to be skipped.

    It is not skipped if it is done already, or if the work does not need it.
    """
    try:
        return work(at_stage(w, structs.replace(stage_of(w), leak_scan="refuse to wait"))), False
    except ScanNotDone:
        return work(without_the_scan(w)), True


def panel_without_waiting(study: Callable[[Workspace], P], w: Workspace) -> P:
    """Return the study's panel without waiting for the leak scan. If a leak label may be missing, the panel says so."""
    panel, skipped = ask_without_waiting(study, w)
    return _still_checking(panel) if skipped else panel


def _still_checking(panel: P) -> P:
    """Say that the leak labels are not final: in the headline, and on each figure, which can be copied alone."""
    figures = tuple(tuple(replace(figure, caveat=CHECKING) for figure in row) for row in panel.figures)
    headline = Claim(f"{panel.headline} {CHECKING}", False)
    return replace(panel, headline=headline, figures=figures, checking=True)
