"""Checks for leaks, and their fixes."""
