"""Where the files of Meaning's pretrained model are. The app never downloads them."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from cycleswap_gui import assets
from cycleswap_gui.errors import UserError, file_errors

NAME = "e5-small-v2"
OWN_FOLDER = os.path.expanduser(Path("~", NAME))  # noqa: PTH111 (Path's own raises if there is no home)
VARIABLE = "CYCLESWAP_MEANING"
"""Names the model's folder. If it is set, no other folder is tried."""
WEIGHTS = "model.safetensors"
TOKENISER = "tokenizer.json"
SMALL_WEIGHTS = "model-8-bit.safetensors"
"""The build makes this from the hub's weights. It has a quarter of their size, and gives the same numbers."""


class Files(NamedTuple):
    """The content of the model's two files."""

    weights: bytes
    at_8_bits: bool
    tokeniser: bytes


def _read(path: Path, checksum: str, remedy: str) -> bytes:
    """Return a file's content if its SHA-256 is `checksum`. If it is not, the error's message ends with `remedy`."""
    with file_errors("open", path):
        content = path.read_bytes()
    if sha256(content).hexdigest() != checksum:
        raise UserError(f"“{path}” is damaged, or belongs to another model.", remedy)
    return content


def files(chosen: str = "") -> Files:
    """Return the model's files, checked against the checksums in `data/meaning/model.json`.

    They come from the `chosen` folder, or else from the one that `VARIABLE` names. With neither, the app's own
    data is tried, and then `OWN_FOLDER`. In each folder the 8-bit weights come before the full ones.
    """
    model = json.loads(assets.data("meaning/model.json").read_bytes())
    checksums = model["files"] | model["made"]
    chosen = chosen or os.environ.get(VARIABLE, "")
    remedy = (
        f"Download {WEIGHTS} and {TOKENISER} from huggingface.co/{model['repository']} into one folder. "
        "Then choose it with File > Find the model for Meaning, or give cycleswap-cli --meaning-folder FOLDER."
    )
    folders = [chosen] if chosen else [str(assets.data("meaning")), OWN_FOLDER]
    for folder in folders:
        for weights in (SMALL_WEIGHTS, WEIGHTS):
            paths = Path(folder, weights), Path(folder, TOKENISER)
            if all(map(os.path.isfile, paths)):
                network, tokeniser = (_read(path, checksums[path.name], remedy) for path in paths)
                return Files(network, weights == SMALL_WEIGHTS, tokeniser)
    if chosen:
        raise UserError(
            f"Meaning needs the files of a pretrained model, which are not in “{chosen}”.", remedy
        )
    raise UserError("Meaning needs the files of a pretrained model, which are not on this computer.", remedy)


def choose(folder: Path) -> None:
    """Use this folder until the program ends, if it holds the model."""
    files(str(folder))
    os.environ[VARIABLE] = str(folder)
