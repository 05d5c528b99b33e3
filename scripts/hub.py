"""Fetching Meaning's pretrained model into data/meaning/, from where it enters the wheel and the bundles."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environments import cached, program
from project import ROOT

FOLDER = ROOT / "data" / "meaning"
DOWNLOAD = "import sys, huggingface_hub as hub; hub.hf_hub_download(*sys.argv[2:], local_dir=sys.argv[1])"


def _holds(path: Path, checksum: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum


def _download(repository: str, name: str, folder: str) -> None:
    """The hub's own client knows about mirrors, proxies and its HF_* variables."""
    subprocess.call(
        [program(cached("hub", ["huggingface-hub"]), "python"), "-c", DOWNLOAD, folder, repository, name]
    )


def fetch() -> None:
    """Files that are there already need no network. One with the wrong hash is never kept."""
    model = json.loads((FOLDER / "model.json").read_bytes())
    for name, checksum in model["files"].items():
        if _holds(FOLDER / name, checksum):
            continue
        print(f"Fetching {name} of {model['repository']} from huggingface.co.", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            _download(model["repository"], name, folder)
            if not _holds(path := Path(folder, name), checksum):
                why = "has the wrong hash" if path.exists() else "could not be fetched"
                sys.exit(f"{name} {why}. Try again, or put the right file at {FOLDER / name}.")
            (FOLDER / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, FOLDER / name)
