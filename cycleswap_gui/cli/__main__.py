"""`python -m cycleswap_gui.cli`, and the bundle's console program."""

from cycleswap_gui.cli import main

if __name__ == "__main__":
    main()
