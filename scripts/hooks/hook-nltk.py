"""Empty, in place of PyInstaller's hook for NLTK, which copies any nltk_data folder on the build machine."""
