"""The manual's links, paths and menu entries exist, and so do the pages that the source names."""

import re
from pathlib import Path

import pytest
from ui.conftest import app, dressed, launch  # noqa: F401 (the fixtures that open the window)

from cycleswap_gui.content import views

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_FOLDERS = ("cycleswap_gui", "benchmarks", "scripts", "resources", "data", "tests", ".ci", ".github")
TEXT_ENDINGS = ("", ".py", ".toml", ".txt", ".md", ".j2", ".yml", ".spec")
MADE_BY_A_BUILD = ("dist/", "build/", ".venv/", ".bundle_cache/")
NOT_SOURCE = ("job.py", "train/pos")
"""Examples of a user's own files."""

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    """The page without its blocks of code."""
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def about_today(page):
    """The page's prose. Of the changelog, only the newest version describes today's app."""
    if page.name == "CHANGELOG.md":
        return prose(page).split("\n## ")[1]
    return prose(page)


def anchors(page):
    """The anchors that GitHub gives to the page's headings, apart from the numbered ones of a repeated heading."""
    headings = re.findall(r"^#+ (.+)$", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_relative_link_leads_to_a_file_and_its_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


@pytest.fixture(scope="module")
def source_files():
    in_folders = [path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*")]
    return [path for path in (*ROOT.iterdir(), *in_folders) if path.is_file()]


def test_every_page_that_the_source_names_exists(source_files):
    named = {
        (page, path.name)
        for path in source_files
        if path.suffix in TEXT_ENDINGS
        for page in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text("utf-8", "replace"))
    }
    assert named
    assert not [(page, source) for page, source in named if not (ROOT / page).is_file()]


def is_source_path(code):
    """Is this a Python file, a folder, or a file in a folder? A capital letter shows a placeholder, as in NAME.py."""
    if not re.fullmatch(r"[a-z_.][a-z\d_./-]*", code) or code.startswith(MADE_BY_A_BUILD):
        return False
    return code not in NOT_SOURCE and bool(re.search(r"\w\.py$|/$|/.+\.\w+$", code))


@each_page
def test_every_source_path_in_the_manual_exists(page, source_files):
    """The manual may leave out the start of a path, as in `storage/migrations.py`."""
    known = [f"/{path.relative_to(ROOT).as_posix()}" for path in source_files]
    missing = []
    for code in filter(is_source_path, re.findall(r"`([^`\n]+)`", about_today(page))):
        if code.endswith("/"):
            exists = any(f"/{code}" in path for path in known)
        else:
            exists = any(path.endswith(f"/{code}") for path in known)
        if not exists:
            missing.append(code)
    assert not missing


def plain(entry):
    """An entry's words, without the sign for its key and its closing dots."""
    return entry.replace("&", "").removesuffix("…")


def paths_in(menu, above=()):
    """Every path through this menu, such as ("File", "Export", "Notebook")."""
    for action in menu.actions():
        if action.isSeparator():
            continue
        path = (*above, plain(action.text()))
        yield path
        if submenu := action.menu():
            submenu.aboutToShow.emit()  # some menus get their entries only then
            yield from paths_in(submenu, path)


def test_every_menu_path_in_the_manual_is_a_menu_entry_or_a_view(app):  # noqa: F811
    real = set(paths_in(app.window.menuBar()))
    real |= {(views.title(view.partition("/")[0]), views.title(view)) for view in views.VIEWS}
    starts = "|".join({path[0] for path in real})
    written_paths = [" > ".join(path) for path in real if len(path) > 1]
    checked, wrong = 0, []
    for page in PAGES:
        text = " ".join(about_today(page).split())
        for found in re.finditer(rf"(?<!> )\b(?:{starts}) > ", text):
            words = text[found.start() :].partition("*")[0][:100]
            if text.endswith("**", 0, found.start()):
                exists = plain(words) in written_paths
            else:  # nothing shows where the path ends
                exists = any(re.match(rf"{re.escape(path)}\b(?! >)", words) for path in written_paths)
            checked += 1
            if not exists:
                wrong.append(f"{page.name}: {words}")
    assert checked
    assert not wrong
