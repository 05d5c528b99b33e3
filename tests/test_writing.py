"""How any file is written, and what the command line writes to a pipe."""

import errno
import json
import os
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from cycleswap_gui import cli
from cycleswap_gui.errors import UserError
from cycleswap_gui.storage import files


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"old")
    return tmp_path / "a.csv"


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (99, b"old")])
def test_a_file_that_is_locked_for_a_moment_is_still_saved(path, monkeypatch, refusals, content):
    locked, replace = [PermissionError(errno.EACCES, "Access is denied")] * refusals, Path.replace

    def held(draft, target):
        if locked:
            raise locked.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    if content == b"new":
        files.write(path, b"new")
    else:
        with pytest.raises(UserError, match="Close any program"):
            files.write(path, b"new")
    assert path.read_bytes() == content and list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_permissions(path, mode):
    path.chmod(mode)
    files.write(path, b"new")
    assert path.stat().st_mode & 0o777 == mode


def test_a_read_only_file_stays_as_it_is(path):
    with mock.patch("os.access", return_value=False), pytest.raises(UserError, match="read-only"):
        files.write(path, b"new")
    assert path.read_bytes() == b"old"


def test_dead_drafts_are_removed_and_nothing_else_is(path):
    ages = {".a.csv.0123abcd.part": 0, ".b.0123abcd.part": 999, ".c.0123abcd.part": 0, "film.part": 999}
    for name, age in ages.items():
        path.with_name(name).touch()
        os.utime(path.with_name(name), (time.time() - age,) * 2)
    files.write(path, b"new")
    assert {each.name for each in path.parent.iterdir()} == {"a.csv", ".c.0123abcd.part", "film.part"}


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_ends_a_command_quietly(code):
    with mock.patch("sys.stdout", **{"write.side_effect": OSError(code, "closed")}):
        assert cli.run(["score", "--say", "good"]) == 141


def test_json_is_ascii_so_that_any_decoding_keeps_it(capsys):
    cli.output.print_json({"text": "好 é 😀", "score": float("nan")})
    printed = capsys.readouterr().out
    assert printed.isascii() and json.loads(printed) == {"text": "好 é 😀", "score": None}
