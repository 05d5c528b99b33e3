"""The versions that an export's numbers came from."""

import platform
from importlib.metadata import version


def libraries() -> list[str]:
    names = ("scikit-learn", "NLTK", "NumPy", "SciPy")
    return [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in names)]
