"""Empty, in place of PyInstaller's hook, which adds the runtime's library for C. Its Python module holds all of that."""
