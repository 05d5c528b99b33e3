"""From cells, which are text, to numbers, dates, categories and texts."""
