"""Input past each limit is refused by name, in a process that has little memory to spend on it."""

import gzip
import subprocess
import sys

import pytest

from cycleswap_gui import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
CAP = 1_500_000_000


def too_many_rows(path):
    path.write_bytes(b"text,price\n" + b"an old bike,5\n" * (limits.ROWS + 1))


def too_many_columns(path):
    path.write_text("\n".join([",".join(f"c{n}" for n in range(limits.COLUMNS + 1))] * 30))


def too_large(path):
    with path.open("wb") as file:
        file.truncate(limits.BYTES + 1)


def too_large_unpacked(path):
    path.write_bytes(gzip.compress(b"text,price\n" + (b"a" * 999 + b"\n") * 10_000) * 400)


@pytest.mark.parametrize(
    ("write", "named"),
    [
        (too_many_rows, "1,000,000"),
        (too_many_columns, "1,000"),
        (too_large, "500 MB"),
        (too_large_unpacked, "500 MB"),
    ],
)
def test_past_a_limit(tmp_path, write, named):
    import resource

    write(tmp_path / "table.csv")
    done = subprocess.run(
        [sys.executable, "-m", "cycleswap_gui.cli", "compare", tmp_path / "table.csv", "--target", "1"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    assert done.returncode == 2 and named in done.stderr, done.stderr
