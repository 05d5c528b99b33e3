"""Where the project is, and what it declares about itself."""

import os
import runpy
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
DIST = ROOT / "dist"
CACHE = Path(os.environ.get("CYCLESWAP_CACHE") or ROOT / ".bundle_cache").resolve()
CONSTRAINTS = ROOT / "constraints.txt"
VERSION: str = runpy.run_path(str(ROOT / "cycleswap_gui" / "__init__.py"))["__version__"]


def requirements(extra: str = "") -> list[str]:
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return declared["dependencies"] + (declared["optional-dependencies"][extra] if extra else [])


def oldest_requirements() -> list[str]:
    """Each library at its lower bound."""
    return [requirement.partition(",")[0].replace(">=", "==") for requirement in requirements()]
