"""Guided lessons, in a panel beside the tabs."""
