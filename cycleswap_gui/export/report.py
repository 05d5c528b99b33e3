"""The report as a web page. What is put into a template is escaped."""

from functools import cache

import jinja2

from cycleswap_gui import __version__, assets
from cycleswap_gui.export import versions
from cycleswap_gui.panel import wording
from cycleswap_gui.studies.report.paper import Paper, widths
from cycleswap_gui.workspace.report import CHART_WIDTH, Chart

FAMILIES = (
    ", ".join(f"'{name}'" for name in ("Inter", "Segoe UI", "Arial", *assets.CHINESE_FONTS)) + ", sans-serif"
)


@cache
def _templates() -> jinja2.Environment:
    """The templates of `resources/templates/`, with the values that all of them use."""
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: assets.resource(f"templates/{name}").read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made_with = [f"CycleSwap {__version__}", *versions.libraries()]
    templates.globals |= {"width": CHART_WIDTH, "widths": widths, "versions": made_with}
    return templates


def svg(chart: Chart, family: str) -> str:
    """One chart as an SVG picture, with its texts in the font `family`."""
    return _templates().get_template("chart.svg.j2").render(chart=chart, family=family)


def html(report: Paper, paged: bool = False) -> str:
    """The report as one web page, with no scripts and no links.

    With `paged`, it is for Qt's layout of the PDF: each chart is an empty picture of its size, to be drawn over.
    """
    page = _templates().get_template("report.html.j2").render(report=report, paged=paged, family=FAMILIES)
    return wording.unbroken(page)
