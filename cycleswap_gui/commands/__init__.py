"""What the command line and `cycleswap_gui.api` both do. Those two only take the options, and show the results."""
