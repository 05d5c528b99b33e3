"""The font, the icon and the glossary."""
