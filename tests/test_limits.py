"""Input past each limit is refused by name, in a process that has little memory to spend on it."""

import gzip
import subprocess
import sys

import pytest

from cycleswap_gui import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
CAP = 1_500_000_000


def compare(*arguments):
    import resource

    return subprocess.run(
        [sys.executable, "-m", "cycleswap_gui.cli", "compare", *arguments],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )


def too_many_rows(path):
    path.write_bytes(b"text,price\n" + b"an old bike,5\n" * (limits.ROWS + 1))


def too_many_columns(path):
    path.write_text("\n".join([",".join(f"c{n}" for n in range(limits.COLUMNS + 1))] * 30))


def too_large(path):
    with path.open("wb") as file:
        file.truncate(limits.BYTES + 1)


def too_large_unpacked(path):
    path.write_bytes(gzip.compress(b"text,price\n" + (b"a" * 999 + b"\n") * 10_000) * 400)


@pytest.mark.slow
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
    write(tmp_path / "table.csv")
    done = compare(tmp_path / "table.csv", "--target", "1")
    assert done.returncode == 2 and named in done.stderr, done.stderr


@pytest.mark.slow
def test_a_table_of_very_many_cells_opens_as_a_sample(tmp_path):
    """Held whole, its 30 million cells would take more than the cap."""
    names = ",".join(f"c{n}" for n in range(998))
    rows = "".join(f"a bike {n},{n}" + ",12" * 998 + "\n" for n in range(100))
    (tmp_path / "table.csv").write_text(f"text,price,{names}\n" + rows * 300)
    done = compare(tmp_path / "table.csv", "--target", "price", "--sample", "100")
    assert done.returncode == 0 and "sample of 100 of the 30,000 rows" in done.stderr, done.stderr
