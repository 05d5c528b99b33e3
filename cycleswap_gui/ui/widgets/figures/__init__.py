"""The widgets that draw a panel's figures. The charts are in `ui/charts`."""
