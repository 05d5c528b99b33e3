"""The window. Everything here belongs to the GUI thread unless it says otherwise."""
