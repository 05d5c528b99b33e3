"""The searches that propose candidate leaks, by kind. None of them gives a verdict. `runs.py` serves `phrases.py`."""
