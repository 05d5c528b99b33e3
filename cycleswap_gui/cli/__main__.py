"""`python -m cycleswap_gui.cli`."""

from cycleswap_gui.cli import main

if __name__ == "__main__":
    main()
