"""Decides what a slide says: which of the step's words go where, and whether its choices and figure show."""

from dataclasses import dataclass

from cycleswap_gui.panel import Figure
from cycleswap_gui.ui.lessons.scene import Scene


@dataclass(frozen=True)
class Script:
    """The content of a slide, from top to bottom. An empty text takes no room."""

    lead: str
    """The step's text, above its question."""
    headline: str
    right: str
    """The correct choices, where the choices themselves are no longer listed."""
    figure: Figure | None
    lists_choices: bool
    warning: str
    body: str
    asking: bool
    """The question is open."""
    covered: bool
    """The figure and the controls are held back, since they would show the answer."""


def script_of(scene: Scene) -> Script:
    """Return what the slide of this scene says.

    A step with no question has its result's headline, and its text below the figure. An open question is itself the
    headline. Once it is answered, the result's headline takes its place; but where no figure would fill the slide,
    the question stays, with a tick on its correct choice.
    """
    step = scene.session.step
    result = scene.result
    asking = bool(step.question) and not (step.waits and scene.revealed is not None)
    covered = asking and bool(step.covered)
    figure = result.figure if result and not covered else None
    lists_choices = bool(step.choices) and (asking or figure is None)
    shows_result = not asking and not lists_choices and (bool(step.view) or step.review)

    if step.question and not shows_result:
        lead = step.text.strip() if asking else ""
        headline = step.question
    else:
        lead = ""
        headline = result.headline if result else step.title

    paragraphs = [] if step.question else [step.text]
    if result and not asking:
        paragraphs += [words for words in result.words() if words != headline]
    lines = [line for line in "\n".join(paragraphs).splitlines() if line.strip()]

    # With no headline of its own, a step has the correct choice as its headline. Then only the hands are news.
    right_is_news = bool(step.headline) or any(scene.hands)
    return Script(
        lead=lead,
        headline=headline,
        right="\n".join(scene.right) if shows_result and right_is_news else "",
        figure=figure,
        lists_choices=lists_choices,
        warning=result.warning if result and not covered else "",
        body="\n".join(lines),
        asking=asking,
        covered=covered,
    )
