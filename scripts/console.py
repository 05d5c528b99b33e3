"""The entry of the bundle's console program. PyInstaller needs a name other than the window's __main__.

Only Windows needs two programs, each with its own copy of every module. Elsewhere this runs before the window's entry.
"""

import os
import sys

if __name__ == "__main__" and (sys.platform == "win32" or os.environ.pop("CYCLESWAP_CLI", "")):
    from cycleswap_gui.cli import main

    main()
