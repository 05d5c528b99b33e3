"""Controls that show only for some tables: which of several texts to look at, and how to cut Chinese."""

from collections.abc import Callable

from cycleswap_gui.engine.language.chinese import CHINESE
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Imported, Recipe, Workspace, shown_text

SAMPLED_CELLS = 200
SAMPLED_CHARACTERS = 500
"""`has_chinese` reads this many characters of at most this many cells in each text column."""


def add_text_choice(form: Form, recipe: Callable[[Workspace], Recipe | None] = lambda _: None) -> None:
    """Add the choice of text column, which all views about one text share. It shows if there are several.

    If `recipe` gives a recipe, the choice is among the columns that this recipe reads.
    """

    def names(w: Workspace) -> list[str]:
        return (recipe(w) or Recipe()).texts(w.roles)

    def options(w: Workspace, outline: Outline) -> Options:
        titles = dict(outline.titled(names(w)))
        return [(name, titles.get(name, name)) for name in names(w)]

    shown = Setting(lambda w: shown_text(w, recipe(w)), Setting.at("looking.text").put)
    form.choice("text_column", shown, options, when=lambda w: len(names(w)) > 1)


def has_chinese(w: Workspace) -> bool:
    """Whether an opened table has Chinese text. Only a sample is read, since the controls ask after every edit."""
    if not isinstance(w.source, Imported):
        return False
    for cells, column_format in zip(w.source.cells.columns, w.source.formats, strict=True):
        if column_format.kind == "text":
            sample = cells[:: len(cells) // SAMPLED_CELLS + 1]
            if any(not cell.isascii() and CHINESE.search(cell, 0, SAMPLED_CHARACTERS) for cell in sample):
                return True
    return False


def add_chinese_choice(form: Form, path: str) -> None:
    """Add the choice of how Chinese is cut into tokens, for the part of the workspace at `path`."""
    options = [(True, "Words"), (False, "Characters and their pairs")]
    form.choice("cut_chinese_into", f"{path}.chinese_words", options, when=has_chinese)
