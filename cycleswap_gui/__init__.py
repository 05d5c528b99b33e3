"""CycleSwap: how text becomes features for a model, and how that goes wrong."""

__version__ = "0.3.0"
