"""Assignments in the window: the student's desk, and the gradebook."""
