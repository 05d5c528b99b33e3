"""Reading texts: tokens, sentences, word counts and keyword flags. Nothing here looks at a target."""
