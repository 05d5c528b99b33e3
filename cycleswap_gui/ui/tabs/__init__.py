"""One package per tab. Tabs never import each other."""
