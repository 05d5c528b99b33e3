"""The versions that an export's numbers came from."""

import platform
from importlib.metadata import version


def libraries() -> list[str]:
    """Python and each numerical library, with its version: "NumPy 2.1.0"."""
    names = ("scikit-learn", "NLTK", "NumPy", "SciPy")
    return [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in names)]
