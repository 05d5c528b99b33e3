"""CPU seconds of a report, beside the work that it cannot do without: `report.py [TABLE TARGET TEXT]`."""

import sys
from pathlib import Path

from harness import cold, open_window, timed

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.export.report import html
from cycleswap_gui.progress import silent
from cycleswap_gui.ui.widgets.pages import as_pdf, prepared
from cycleswap_gui.workspace import replace_at


def measure(name, w):
    def paper():
        return studies.report.preview.study(w, silent).paper

    cold()
    parts = {
        "the comparison and the leak checks": lambda: (
            studies.comparison.compare(w, silent),
            studies.detection.findings.of(w, silent),
        ),
        "the rest of the first report": lambda: html(paper()),
        "another report, after a change of words": lambda: html(paper()),
        "laying out the preview, on the GUI thread": lambda: prepared(made, "Inter")(),
        "writing the PDF": lambda: as_pdf(made, "Inter", silent),
    }
    print(name)
    for index, (title, work) in enumerate(parts.items()):
        print(f"  {title:44}{timed(work, repeats=1 if index < 2 else 3)[1]:7.3f}", flush=True)
        made = paper() if index else None


if __name__ == "__main__":
    window, _ = open_window()  # loads the libraries and the fonts
    html(studies.report.preview.study(catalog.lecture(), silent).paper)
    for rows in (600, 60_000):
        measure(f"{rows:,} listings", replace_at(catalog.lecture(), "source.rows", rows))
    if sys.argv[1:]:
        table, target, text = sys.argv[1:]
        source = studies.data.opening.read(Path(table), None, silent).source
        measure(Path(table).name, studies.data.opening.guessed(source, silent, target, text))
    window.leave()
