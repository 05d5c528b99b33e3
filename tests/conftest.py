import os

import pytest
from hypothesis import HealthCheck, settings

from cycleswap_gui import cache

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def trimmed():
    """As the window does after each job."""
    yield
    cache.trim()


@pytest.fixture
def rng():
    import numpy as np  # once its threads are set

    return np.random.default_rng(0)
