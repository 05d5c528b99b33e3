"""Fetching Meaning's pretrained model into data/meaning/, from where it enters the wheel and the bundles."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from environments import cached, development, program
from project import ROOT
from system import call

FOLDER = ROOT / "data" / "meaning"
WEIGHTS = "model.safetensors"
TOKENISER = "tokenizer.json"
DOWNLOAD = "import sys, huggingface_hub as hub; hub.hf_hub_download(*sys.argv[2:], local_dir=sys.argv[1])"


def _holds(path: Path, checksum: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum


def _download(repository: str, name: str, folder: str) -> None:
    """The hub's own client knows about mirrors, proxies and its HF_* variables."""
    subprocess.call(
        [program(cached("hub", ["huggingface-hub"]), "python"), "-c", DOWNLOAD, folder, repository, name]
    )


def _fetched(model: dict[str, Any], name: str, folder: str) -> Path:
    """Download one of the model's files into `folder`, check its hash, and return its path."""
    print(f"Fetching {name} of {model['repository']} from huggingface.co.", flush=True)
    _download(model["repository"], name, folder)
    if not _holds(path := Path(folder, name), model["files"][name]):
        sys.exit(f"{name} {'has the wrong hash' if path.exists() else 'could not be fetched'}. Try again.")
    return path


def fetch() -> None:
    """Files that are there already need no network. One with the wrong hash is never kept.

    The hub's weights are not kept either, only the quarter-sized copy that is made from them.
    """
    model = json.loads((FOLDER / "model.json").read_bytes())
    python = program(development(), "python")
    with tempfile.TemporaryDirectory() as folder:
        if not _holds(FOLDER / TOKENISER, model["files"][TOKENISER]):
            shutil.copyfile(_fetched(model, TOKENISER, folder), FOLDER / TOKENISER)
        is_made = all(_holds(FOLDER / name, checksum) for name, checksum in model["made"].items())
        weights = [] if is_made else [_fetched(model, WEIGHTS, folder)]
        call(python, ROOT / "scripts" / "prepare_model.py", *weights)
