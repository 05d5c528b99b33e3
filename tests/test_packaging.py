"""The rules of packaging, without a build. `dev.py bundle` and `dev.py installs` try the real things."""

import ast
import hashlib
import importlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = ROOT / "scripts"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return importlib.import_module


def test_scripts_import_only_the_standard_library():
    allowed = sys.stdlib_module_names | {path.stem for path in SCRIPTS.glob("*.py")}
    tools = set(SCRIPTS.rglob("*.py")) - {
        SCRIPTS / "console.py",
        SCRIPTS / "prepare_model.py",
    }  # they run with the app
    nodes = [node for path in tools for node in ast.walk(ast.parse(path.read_bytes()))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name.partition(".")[0] for name in names} <= allowed


@pytest.mark.parametrize("arguments", [[], ["bundel"], ["bundle", "--mac"], ["installs", "now"]])
def test_a_wrong_command_lists_the_right_ones(arguments, tmp_path):
    done = subprocess.run([sys.executable, SCRIPTS / "dev.py", *arguments], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2
    assert b"dev.py bundle --windows" in done.stderr


@pytest.fixture
def lab_pc(script, monkeypatch):
    """A Debian PC with no privileges. Removing a name from `has` uninstalls it."""
    system = script("system")
    has, calls = {"apt-get", *(need[0] for need in system.QT_LIBRARIES)}, []
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)
    monkeypatch.setattr(system, "present", has.__contains__)
    monkeypatch.setattr(system, "call", lambda *command, **_: calls.append(command))
    return system, has, calls


def test_a_user_who_has_qts_libraries_needs_no_root(lab_pc):
    system, _, calls = lab_pc
    system.require("Qt", system.QT_LIBRARIES)
    assert calls == []


def test_a_missing_library_is_named_to_a_user_and_installed_by_root(lab_pc, monkeypatch):
    system, has, calls = lab_pc
    has.remove("libEGL.so.1")
    with pytest.raises(SystemExit, match=r"sudo apt-get install -y libegl1\n"):
        system.require("Qt", system.QT_LIBRARIES)
    assert calls == []
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    system.require("Qt", system.QT_LIBRARIES)
    assert calls[-1] == ("apt-get", "install", "-y", "libegl1")


def test_set_up_is_repeated_only_when_its_inputs_change_or_it_was_cut_short(script, tmp_path):
    once, stamp, done = script("environments").once, tmp_path / "stamp", []
    for pins in ("old", "old", "new"):
        once(stamp, pins, lambda pins=pins: done.append(pins))
    with pytest.raises(SystemExit):
        once(stamp, "newer", sys.exit)
    once(stamp, "new", lambda: done.append("again"))
    assert done == ["old", "new", "again"]


def test_an_isolated_command_has_no_network_and_cannot_write(script, tmp_path):
    folder = tmp_path / script("trial").AWKWARD
    folder.mkdir()
    prefix = script("system").isolation(folder)
    if not prefix:
        pytest.skip("this system allows no namespaces")
    routes = subprocess.check_output([*prefix, "cat", "/proc/net/route"], text=True)
    assert routes.splitlines()[1:] == []
    assert subprocess.run([*prefix, "touch", folder / "file"], capture_output=True).returncode == 1
    assert list(folder.iterdir()) == []


@posix
def test_a_zip_keeps_programs_executable_and_matches_its_checksum(script, tmp_path):
    archives = script("archives")
    program = tmp_path / "CycleSwap" / "inner" / "程序"
    program.parent.mkdir(parents=True)
    program.write_bytes(b"contents")
    program.chmod(0o755)
    os.utime(program, (0, 0))  # some wheels hold dates from before 1980
    archive = tmp_path / "CycleSwap-1.2.3.zip"
    archives.pack(tmp_path / "CycleSwap", archive)
    archives.unpack(archive, tmp_path / "out")
    copy = tmp_path / "out" / program.relative_to(tmp_path)
    assert (copy.read_bytes(), copy.stat().st_mode & 0o777) == (b"contents", 0o755)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert (tmp_path / "CycleSwap-1.2.3.zip.sha256").read_text() == f"{digest}  CycleSwap-1.2.3.zip\n"


def test_modules_that_are_imported_by_name_are_bundled(script):
    modules = script("contents").modules()
    assert {"cycleswap_gui.studies.comparison", "cycleswap_gui.engine.datasets.hotels"} <= set(modules)
    assert "cycleswap_gui.ui.tabs.models" in modules
    assert not [name for name in modules if "__" in name]


def test_a_new_asset_of_any_depth_and_kind_is_bundled(script, tmp_path, monkeypatch):
    contents = script("contents")
    monkeypatch.setattr(contents, "ROOT", tmp_path)
    for name in ("resources/lessons/core/step.h", "data/__pycache__/stale.pyc"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    ((_, folder),) = contents.assets()
    assert Path(folder).as_posix() == "cycleswap_gui/resources/lessons/core"
    assert contents.wants_file(f"{folder}/step.h", "DATA")
    assert not contents.wants_file("sklearn/utils/step.h", "DATA")


def test_the_plugins_that_open_a_window_are_kept(script):
    plugins = Path(importlib.import_module("PySide6").__file__).parent.glob("**/plugins/*/*")
    kept = {path.stem.removeprefix("lib") for path in plugins if script("contents").wants_plugin(str(path))}
    assert {"qoffscreen", {"linux": "qxcb", "win32": "qwindows", "darwin": "qcocoa"}[sys.platform]} <= kept
    assert not kept & {"qvnc", "qgtk3", "qopensslbackend"}


def test_licences_follow_the_bundled_files(script, tmp_path):
    files = [importlib.import_module(name).__file__ for name in ("PySide6", "msgspec", "json")]
    script("licences").collect(files, tmp_path)
    texts = {
        re.sub(r"-[\d.]+$", "", folder.name): b"".join(
            p.read_bytes() for p in folder.rglob("*") if p.is_file()
        )
        for folder in tmp_path.iterdir()
    }
    assert set(texts) == {"Qt-and-PySide6", "msgspec", "Python", "CycleSwap-data-and-font"}
    assert b"GNU LESSER GENERAL PUBLIC LICENSE" in texts["Qt-and-PySide6"]
    assert b"PYTHON SOFTWARE FOUNDATION LICENSE" in texts["Python"]
    for title in (b"SIL OPEN FONT LICENSE", b"Attribution 4.0 International", b"C.J. Hutto"):
        assert title in texts["CycleSwap-data-and-font"]


def test_every_rust_crate_has_its_notice_and_the_text_of_its_licence(script, tmp_path):
    files = [importlib.import_module(name).__file__ for name in ("tokenizers", "python_calamine", "rjieba")]
    script("licences").collect(files, tmp_path)
    notices = [path.read_text("utf-8") for path in tmp_path.glob("*/Rust-crates.txt")]
    assert len(notices) == 3
    for notice in notices:
        named = {name for line in re.findall(r"  Licence: (.+)", notice) for name in line.split(" and ")}
        assert named == set(re.findall(r"==== (.+) ====", notice))
    assert all(
        f"==== {name} ====" in "".join(notices) for name in ("MIT", "BSD-3-Clause", "Unicode-3.0", "MPL-2.0")
    )
    with pytest.raises(SystemExit, match="is under GPL"):
        script("crates")._licences_of({"name": "new", "licenses": [{"expression": "MIT AND GPL-3.0"}]})


def test_a_library_without_a_licence_text_stops_the_build(script, tmp_path, monkeypatch):
    record = tmp_path / "bare-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: bare\nVersion: 1.0\n")
    (record / "RECORD").write_text("bare.py,,\n")
    (tmp_path / "bare.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SystemExit, match="No licence text was found for bare"):
        script("licences").collect([str(tmp_path / "bare.py")], tmp_path / "licences")


def test_the_credits_name_every_library_and_licence_file(script):
    credits = (ROOT / "CREDITS.md").read_text(encoding="utf-8")
    libraries = [pin.partition("==")[0] for pin in script("project").oldest_requirements()]
    assert [name for name in libraries if name.lower() not in credits.lower()] == []
    paths = {ROOT / name for name in re.findall(r"`((?:data|resources)/[^`]+)`", credits)}
    assert set(script("licences").own_texts()) <= paths
    assert [path for path in paths if not path.exists()] == []


def test_the_model_is_fetched_once_and_only_with_the_right_hash(script, tmp_path, monkeypatch):
    hub, served = script("hub"), [b"right", b"wrong", b"right"]
    right = hub.hashlib.sha256(b"right").hexdigest()
    model = {
        "repository": "any",
        "files": {hub.TOKENISER: right, hub.WEIGHTS: right},
        "made": {"small": right},
    }
    (tmp_path / "model.json").write_text(json.dumps(model))

    def prepare(_python, _script, *weights):
        for path in weights:
            (tmp_path / "small").write_bytes(path.read_bytes())

    monkeypatch.setattr(hub, "FOLDER", tmp_path)
    monkeypatch.setattr(hub, "development", lambda: tmp_path)
    monkeypatch.setattr(hub, "call", prepare)
    monkeypatch.setattr(
        hub, "_download", lambda _, name, folder: Path(folder, name).write_bytes(served.pop(0))
    )
    with pytest.raises(SystemExit, match="wrong hash"):
        hub.fetch()
    assert not (tmp_path / "small").exists()
    hub.fetch()
    hub.fetch()
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", hub.TOKENISER, "small"} and not served


def bars(*figures):
    return {"ok": True, "problems": [], "models": [{"rmse": figure} for figure in figures]}


@pytest.mark.parametrize(
    ("report", "status", "complaint"),
    [
        (bars(5, 4, 3, 2, 1), 0, None),
        (bars(5, 4, 3, 2, 1), 3, "Exit status 3"),
        (bars(5, 4, 3, 2, 9), 0, "five figures"),
        (None, 0, "wrote no"),
        ({"ok": False, "problems": ["The font did not load."]}, 0, "The font did not load"),
        ({"ok": False, "problems": ["The font did not load."]}, 1, "The font did not load"),
    ],
)
def test_a_trial_passes_only_a_sound_program(script, tmp_path, report, status, complaint):
    def window(_option, folder):
        if report:
            folder.mkdir()
            (folder / "self-test.json").write_text(json.dumps(report))
        return [sys.executable, "-c", f"raise SystemExit({status})"]

    def cli(*_):
        return [sys.executable, "-c", f"print({json.dumps(bars(5, 4, 3, 2, 1))!r})"]

    trial = script("trial").Trial(window, cli, tmp_path)
    if complaint:
        with pytest.raises(SystemExit, match=complaint):
            trial.lecture()
    else:
        assert trial.lecture() == report
