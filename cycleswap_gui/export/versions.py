"""The versions that an export's numbers came from."""

import platform
from importlib.metadata import version


def libraries() -> list[tuple[str, str]]:
    return [
        ("Python", platform.python_version()),
        *((n, version(n)) for n in ("scikit-learn", "NLTK", "NumPy", "SciPy")),
    ]
