"""Each module has a function `search`, which proposes candidates of one kind. None of them gives a verdict."""
