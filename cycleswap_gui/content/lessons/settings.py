"""The workspace that a step starts from, and a workspace written out as a step's settings."""

from typing import Any

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import catalog, own_rows
from cycleswap_gui.content.lessons.structure import OWN, Lesson, Step
from cycleswap_gui.content.set_up import NOT_SETTINGS
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.labels import as_id
from cycleswap_gui.workspace import Generated, Imported, Workspace, recipes, replace_at

FEWEST_ROWS = 200
"""A step keeps the user's number of generated rows, but has at least this many."""


def without_cells(value: object) -> str | None:
    """Encode a value that msgspec does not know: a kind of text as plain text, and a table's cells as nothing.

    The cells are in the document already, so settings do not repeat them.
    """
    return str(value) if isinstance(value, str) else None


def settings_of(w: Workspace) -> dict[str, Any]:
    """Return all that a step can set, as nested plain data. A table's rows are not among them."""
    fields = {name: getattr(w, name) for name in w.__struct_fields__ if name not in NOT_SETTINGS}
    settings: dict[str, Any] = msgspec.to_builtins(fields, enc_hook=without_cells)
    return settings


def with_all_settings(step: Step, w: Workspace) -> Step:
    """Return the step with every setting of `w` written out, so that it gives `w` whatever it starts from."""
    return replace(step, set=settings_of(w), models=(), add=(), select="")


def workspace_for(
    lesson: Lesson, step: Step, now: Workspace | None = None, work: Workspace | None = None
) -> Workspace:
    """Return the workspace that a step starts from: its data set's preset, with the step's settings.

    Parameters
    ----------
    lesson, step
        The step, and the lesson that it belongs to.
    now
        The workspace on screen. The step keeps its seed and its number of rows. In an assignment, its
        student's ID decides them instead.
    work
        The user's own work. It takes the preset's place in a step whose data set is "own".
    """
    w = _starting_point(lesson, step, now, work)
    if step.models:
        w = replace(w, recipes=tuple(w.recipes[model_index(w, name)] for name in step.models))
    w = _with_settings_of(step, w)
    # No lesson shows sentences in a document that has them switched off.
    w = replace(w, sentences=lesson.sentences and (work is None or work.sentences))
    catalog.check(w.source)
    if lesson.assignment and now and now.student.id:
        w = with_own_rows(w, lesson, now.student.id)
    w = replace_at(w, "looking.detail", as_id(w.looking.detail))
    if step.select:
        w = recipes.selected(w, model_index(w, step.select))
    return w


def with_own_rows(w: Workspace, lesson: Lesson, student_id: str) -> Workspace:
    """Return the workspace on the rows that this student gets in this assignment."""
    seed = own_rows.seed_of(lesson.id, student_id)
    return replace(w, source=own_rows.drawn(w.source, lesson.rows, seed))


def model_index(w: Workspace, name: str) -> int:
    """Return the place of the model with this name. If there is none, the error lists the models."""
    names = [recipe.name for recipe in w.recipes]
    if name not in names:
        raise UserError(f"There is no model called “{name}”.", f"The models are: {', '.join(names)}.")
    return names.index(name)


def _starting_point(lesson: Lesson, step: Step, now: Workspace | None, work: Workspace | None) -> Workspace:
    """Return the workspace before the step's settings: the user's own work, or a data set's preset."""
    dataset = lesson.dataset_of(step)
    if dataset == OWN:
        return work or catalog.lecture()
    preset = catalog.card(dataset).preset
    if now is None or lesson.assignment:
        return preset
    return _with_seed_and_rows(preset, now)


def _with_seed_and_rows(w: Workspace, now: Workspace) -> Workspace:
    """Return `w` with the seed that the user chose in `now` and, on the same data set, with their number of rows."""
    if not (isinstance(w.source, Generated) and isinstance(now.source, Generated)):
        return w
    if now.source.dataset == w.source.dataset:
        w = replace_at(w, "source.rows", max(now.source.rows, FEWEST_ROWS))
    usual_seed = catalog.card(now.source.dataset).preset.source.seed
    if now.source.seed != usual_seed:
        w = replace_at(w, "source.seed", now.source.seed)
    return w


def _with_settings_of(step: Step, w: Workspace) -> Workspace:
    """Return a new workspace with the settings and tables of `w`, and then the step's `set` and `add`.

    It goes through plain data, so that msgspec checks each setting as it does for a workspace file.
    """

    def open_cells(_kind: type, _nothing: object) -> object:
        if not isinstance(w.source, Imported):
            raise ValueError("it needs an opened table")
        return w.source.cells

    settings = _merged(settings_of(w), step.set)
    settings["recipes"] = [*settings["recipes"], *step.add]
    return replace(msgspec.convert(settings, Workspace, dec_hook=open_cells), new_rows=w.new_rows)


def _merged(old: Any, new: Any) -> Any:
    """Return `new`. Where both are dictionaries, at any depth, it also has the other keys of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
