"""Where the files of Meaning's pretrained model are. The app never downloads them."""

import json
import os
from hashlib import sha256
from pathlib import Path

from cycleswap_gui import assets
from cycleswap_gui.errors import UserError, file_errors

NAME = "all-MiniLM-L6-v2"
OWN_FOLDER = os.path.expanduser(Path("~", NAME))  # noqa: PTH111 (Path's own raises if there is no home)
VARIABLE = "CYCLESWAP_MEANING"
"""Names the model's folder. If it is set, no other folder is tried."""


def _read(folder: Path, name: str, checksum: str, remedy: str) -> bytes | None:
    """A browser saves both files side by side, while the hub's own client keeps the subfolder."""
    for path in filter(os.path.isfile, (folder / name, folder / Path(name).name)):
        with file_errors("open", path):
            content = path.read_bytes()
        if sha256(content).hexdigest() != checksum:
            raise UserError(f"“{path}” is damaged, or belongs to another model.", remedy)
        return content
    return None


def files(chosen: str = "") -> list[bytes]:
    """The network and its tokeniser, from the first folder that has both."""
    model = json.loads(assets.data("meaning/model.json").read_bytes())
    chosen = chosen or os.environ.get(VARIABLE, "")
    remedy = (
        f"Download {' and '.join(model['files'])} from huggingface.co/{model['repository']} into one folder. "
        "Then choose it with File > Find the model for Meaning, or give cycleswap-cli --meaning-folder FOLDER."
    )
    for folder in [chosen] if chosen else [str(assets.data("meaning")), OWN_FOLDER]:
        read = (_read(Path(folder), name, checksum, remedy) for name, checksum in model["files"].items())
        found = list(filter(None, read))
        if len(found) == len(model["files"]):
            return found
    where = f"in “{chosen}”" if chosen else "on this computer"
    raise UserError(f"Meaning needs the files of a pretrained model, which are not {where}.", remedy)


def choose(folder: Path) -> None:
    """Use this folder until the program ends, if it holds the model."""
    files(str(folder))
    os.environ[VARIABLE] = str(folder)
