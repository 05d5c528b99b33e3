"""The main window, its menus and its dialogs. Each part is given what it needs, never the window."""
