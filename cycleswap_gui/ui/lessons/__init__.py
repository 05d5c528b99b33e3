"""Guided lessons: in a panel beside the tabs, as slides, and in the editor."""
