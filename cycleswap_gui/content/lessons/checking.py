"""Finds the mistakes in a lesson that show without any data, and says in which step each one is.

Each private check raises a ValueError with half a sentence, which `naming_mistakes` completes.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from cycleswap_gui import limits
from cycleswap_gui.content import choices, views
from cycleswap_gui.content.lessons import live_results
from cycleswap_gui.content.lessons.live_results import LIVE_RESULT, NAMES_TAKEN
from cycleswap_gui.content.lessons.settings import model_index, workspace_for
from cycleswap_gui.content.lessons.structure import OTHERWISE, Lesson, Step, tolerance_of
from cycleswap_gui.content.set_up import NOT_SETTINGS
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Workspace

_PATH_IN_A_STEP = re.compile(r"`\$\.step\[(?P<index>\d+)\]\.?(?P<key>[^`]*)`")
"""How msgspec says where a value is, such as `$.step[0].title`."""
_HEADLINE = "{headline"
"""The one live result that can never be a number."""


def check(lesson: Lesson, name: str, work: Workspace | None = None) -> Lesson:
    """Return the lesson, or raise a `UserError` about its first mistake.

    `name` is the lesson's name in that message. `work` is what a lesson on the user's own data starts from.
    """
    ids = [step.id for step in lesson.steps]
    for number, step in enumerate(lesson.steps, 1):
        with naming_mistakes(name, number, step):
            if ids.count(step.id) > 1:
                raise ValueError("another step has the same title or id")
            _check_step(lesson, step, work)
    with naming_mistakes(name):
        if lesson.assignment and not lesson.questions:
            raise ValueError("an assignment needs a question")
        if 0 < lesson.rows < limits.FEWEST_ROWS:
            raise ValueError(f"each student needs at least {limits.FEWEST_ROWS} rows")
    return lesson


@contextmanager
def naming_mistakes(name: str, number: int = 0, step: Step | None = None) -> Iterator[None]:
    """Turn an error in the block into a `UserError` that names the lesson and, if it is given, the step."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise UserError(f"The lesson “{name}” is not UTF-8 text.", "Save it again as UTF-8.") from error
    except (ValueError, TypeError, RecursionError, UserError) as error:
        mistake = _in_plain_words(error)
        if step:
            message = f"The lesson “{name}” has a mistake, in step {number} (“{step.title}”): {mistake}."
        else:
            message = f"The lesson “{name}” has a mistake: {mistake}."
        raise UserError(message) from error


def _in_plain_words(error: Exception) -> str:
    """Return an error's message with no full stop, and with msgspec's `$.step[0].title` as "step 1 title"."""

    def step_and_key(path: re.Match[str]) -> str:
        return f"step {int(path['index']) + 1} {path['key']}".strip()

    return _PATH_IN_A_STEP.sub(step_and_key, str(error)).replace("$.", "").rstrip(".")


def _check_step(lesson: Lesson, step: Step, work: Workspace | None) -> None:
    """Check all of one step."""
    w = _checked_workspace(lesson, step, work)
    if step.view and step.view_id not in views.IDS:
        raise ValueError(f"there is no view “{step.view}”; the views are {', '.join(views.IDS)}")
    _check_question(lesson, step)
    _check_figure(step)
    _check_conditions(step)
    _check_live_results(step, w)


def _checked_workspace(lesson: Lesson, step: Step, work: Workspace | None) -> Workspace:
    """Return the step's workspace, once its settings are known to be allowed."""
    personal = set(NOT_SETTINGS) & set(step.set)
    if personal:
        raise ValueError(f"a step cannot set the student's {' or '.join(sorted(personal))}")
    w = workspace_for(lesson, step, work=work)
    for value, known in ((w.metric, list(choices.measures_of(w))), (w.looking.detail, choices.details_of(w))):
        if value and value not in known:
            raise ValueError(f"“{value}” is not one of {', '.join(known)}")
    return w


def _check_question(lesson: Lesson, step: Step) -> None:
    """Check that the step asks for one kind of answer, and that a correct answer is possible."""
    is_students_copy = lesson.assignment and lesson.handed_out  # it has no key, so none can be checked
    asks_in_assignment = lesson.assignment and bool(step.question.strip())

    if not all(choice.text.strip() for choice in step.choices):
        raise ValueError("a choice has no text")
    can_be_correct = is_students_copy or any(choice.right for choice in step.choices)
    if step.choices and not (step.question and can_be_correct):
        raise ValueError("choices need a question, and one that can be correct")
    if step.number and not is_students_copy:
        if step.choices or not asks_in_assignment:
            raise ValueError("a correct number needs an assignment, and a question without choices")
        _check_number(step)
    if step.report and (step.has_key or not asks_in_assignment):
        raise ValueError(
            "asking for the report needs an assignment, and a question without choices or a number"
        )
    if len({choice.id for choice in step.choices}) < len(step.choices):
        raise ValueError("two choices have the same text or id")


def _check_number(step: Step) -> None:
    """Check how the correct number and its tolerance are written."""
    number = str(step.number)
    if _HEADLINE in number or not re.fullmatch(live_results.OPERAND, number):
        raise ValueError(f"the correct number “{number}” is not one live result, or a number such as 0.5")
    tolerance_of(step)


def _check_figure(step: Step) -> None:
    """Check that a step with a figure or controls has a view, and that each of its own bars has a number."""
    if not step.view and (step.figure or step.bars or step.controls):
        raise ValueError("a figure, bars or controls need the step to have a view")
    for bar in step.bars:
        if _HEADLINE in bar.value or not LIVE_RESULT.fullmatch(bar.value):
            raise ValueError(f"the value of the bar “{bar.label}” is not one live result that is a number")


def _conditions_of(step: Step) -> list[str]:
    """Return the step's conditions as they are written: those of its choices, and then `holds`."""
    rules = [choice.right for choice in step.choices]
    written = [rule for rule in rules if isinstance(rule, str) and rule != OTHERWISE]
    if step.holds:
        written.append(step.holds)
    return written


def _check_conditions(step: Step) -> None:
    """Check that each condition can be read, and compares numbers."""
    for condition in _conditions_of(step):
        live_results.conditions(condition)
        if _HEADLINE in condition:
            raise ValueError("{headline} is not a number, so it cannot be used in a condition")


def _check_live_results(step: Step, w: Workspace) -> None:
    """Check that live results stand only where they are filled in, and that each has what it needs."""
    fixed_texts = [step.title, step.text, step.question, *(choice.text for choice in step.choices)]
    if LIVE_RESULT.search(" ".join(fixed_texts)):
        raise ValueError("live results can be used only in headline, explain, feedback, bars and conditions")

    live_texts = [
        step.headline,
        step.explain,
        str(step.number),
        *_conditions_of(step),
        *(bar.value for bar in step.bars),
        *(choice.feedback for choice in step.choices),
    ]
    for found in LIVE_RESULT.finditer(" ".join(live_texts)):
        written = found[0]
        kind = found["kind"]
        if kind not in NAMES_TAKEN:
            raise ValueError(f"{written} is not a live result; they are {', '.join(NAMES_TAKEN)}")
        names = live_results.names_in(found)
        if len(names) != NAMES_TAKEN[kind]:
            raise ValueError(f"{written} needs {NAMES_TAKEN[kind]} names, with | between them")
        if kind in live_results.OF_A_MODEL:
            model_index(w, names[0])
        elif kind in live_results.OF_THE_VIEW and not step.view:
            raise ValueError(f"{written} needs the step to have a view")
