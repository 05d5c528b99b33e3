"""Prints each figure of a report once. Where it would appear again, a line says where it is."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cycleswap_gui.studies.report import drawing
from cycleswap_gui.studies.report.paper import Block, Paragraph
from cycleswap_gui.workspace.report import Chart, Printed, Section


class _Use(NamedTuple):
    """One figure in one of the student's sections."""

    section: int
    figure: Printed
    is_current: bool
    """It was made with today's set-up."""


def _is_start_of(short: _Use, long: _Use) -> bool:
    """Are the bars of one chart just the first bars of another, from another section and the same set-up?

    Compare shows a model's largest coefficients, and Inside a model shows the same ones and more.
    """
    if not (isinstance(short.figure, Chart) and isinstance(long.figure, Chart)):
        return False
    if short.section == long.section or not (short.is_current and long.is_current):
        return False
    few = drawing.bar_texts(short.figure)
    many = drawing.bar_texts(long.figure)
    return 0 < len(few) < len(many) and many[: len(few)] == few


class Figures:
    """Numbers the figures of the student's sections, and knows where each one is printed.

    A figure is printed in the summary if it is there, or else in the first section that has it.
    """

    def __init__(
        self, summary: Sequence[Block], sections: Sequence[Section], outdated: Collection[int]
    ) -> None:
        """`outdated` has the indices of the sections that were made with another set-up."""
        self._places = {block: "the summary" for block in summary if not isinstance(block, Paragraph)}
        """For each figure that is printed: where, in words."""
        self._uses = [
            _Use(index, figure, index not in outdated)
            for index, section in enumerate(sections)
            for figure in section.figures
        ]
        self._printed: set[int] = set()
        """The indices of the uses at which a figure is printed."""
        for index, use in enumerate(self._uses):
            if use.figure not in self._places and self._longest_form(use) is use.figure:
                self._printed.add(index)
                self._places[use.figure] = f"Figure {len(self._printed)}"

    def _longest_form(self, use: _Use) -> Printed:
        """The figure itself or, if a chart with more bars starts with it, the longest such chart."""
        for other in self._uses:
            if _is_start_of(use, other):
                return self._longest_form(other)
        return use.figure

    def _reference(self, figure: Printed, printed_as: Printed) -> Paragraph:
        """A line that stands for `figure`, and says where to find it."""
        return Paragraph("plain", f"{figure.title}: see {self._places[printed_as]}.")

    def of_section(self, section: int) -> list[Block]:
        """The figures of one section, numbered, with a reference in place of each that is printed elsewhere."""
        blocks: list[Block] = []
        for index, use in enumerate(self._uses):
            if use.section != section:
                continue
            figure = use.figure
            if index in self._printed:
                blocks.append(replace(figure, title=f"{self._places[figure]}. {figure.title}".strip()))
            elif figure in self._places:
                blocks.append(self._reference(figure, figure))
            else:
                blocks.append(self._reference(figure, self._longest_form(use)))
        return blocks

    def without_repeats(self, blocks: Sequence[Block]) -> list[Block]:
        """Blocks that come after the sections, with a reference in place of each figure that is already printed."""
        return [
            self._reference(block, block)
            if not isinstance(block, Paragraph) and block in self._places
            else block
            for block in blocks
        ]
