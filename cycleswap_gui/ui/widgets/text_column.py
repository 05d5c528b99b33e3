"""Controls that show only for some tables: which of several texts to look at, and how to cut Chinese."""

from collections.abc import Callable

from cycleswap_gui.engine.language.chinese import CHINESE
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Imported, Recipe, Workspace, replace_at, shown_text

SAMPLE = 200


def add_text_choice(form: Form, recipe: Callable[[Workspace], Recipe | None] = lambda _: None) -> None:
    """All views about one text share this choice. With a recipe, it is among the columns that the recipe reads."""

    def names(w: Workspace) -> list[str]:
        return (recipe(w) or Recipe()).texts(w.roles)

    form.choice(
        "text_column",
        Setting(lambda w: shown_text(w, recipe(w)), lambda w, name: replace_at(w, "looking.text", name)),
        lambda w, outline: [(name, dict(outline.titled([name])).get(name, name)) for name in names(w)],
        lambda w: len(names(w)) > 1,
    )


def has_chinese(w: Workspace) -> bool:
    """Judged by a sample, since the controls ask after every edit."""
    if not isinstance(w.source, Imported):
        return False
    columns = zip(w.source.cells.columns, w.source.formats, strict=True)
    samples = (cells[:: len(cells) // SAMPLE + 1] for cells, read in columns if read.kind == "text")
    return any(not cell.isascii() and CHINESE.search(cell, 0, 500) for cells in samples for cell in cells)


def add_chinese_choice(form: Form, path: str) -> None:
    options = [(True, "Words"), (False, "Characters and their pairs")]
    form.choice("cut_chinese_into", f"{path}.chinese_words", options, has_chinese)
