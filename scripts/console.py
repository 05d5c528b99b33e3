"""The entry of the bundle's console program. PyInstaller needs a name other than the window's __main__."""

from cycleswap_gui.cli import main

if __name__ == "__main__":
    main()
