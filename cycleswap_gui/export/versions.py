"""The versions that an export's numbers came from."""

import platform

import nltk
import numpy
import pandas
import scipy
import sklearn


def libraries() -> list[tuple[str, str]]:
    """Asked of the modules themselves, since a bundle keeps no record of what was installed."""
    modules = {"scikit-learn": sklearn, "NLTK": nltk, "pandas": pandas, "NumPy": numpy, "SciPy": scipy}
    return [("Python", platform.python_version()), *((name, m.__version__) for name, m in modules.items())]
