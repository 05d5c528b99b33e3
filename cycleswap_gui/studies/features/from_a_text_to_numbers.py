"""One text, followed step by step from its letters to its TF-IDF weights."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.content.choices import followed
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import Tokeniser, Vocabulary, counts_of
from cycleswap_gui.panel import Evidence, Grid, Panel, Passage, Passages, Tone, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, one_text
from cycleswap_gui.studies.features import from_a_text_to_meaning
from cycleswap_gui.workspace import Workspace, replace_at, shown_text

MOST_TOKENS = 120
MOST_ROWS = 200
SEPARATOR = " · "


class WordRow(NamedTuple):
    """One word's cells in the table of counts and weights."""

    word: str
    uses: str
    """In the typed text."""
    texts: str
    """How many training texts have it."""
    idf: str = ""
    product: str = ""
    """Its uses times its IDF."""
    tfidf: str = "no column"


def study(w: Workspace, progress: Progress) -> Panel:
    """Show how the draft's options turn the typed text into tokens, and the tokens into counts and TF-IDF."""
    if followed(w) == "meaning":
        return from_a_text_to_meaning.study(w, progress)
    train = fits.training_rows(w, progress)
    recipe = replace_at(w.draft, "learner", "auto")
    vocabulary = Vocabulary.learn(recipe, one_text.corpus(w, progress, w.draft), train, progress)
    typed = Corpus([w.typed.text])
    steps = _token_steps(typed.at(0), vocabulary.tokeniser)
    with_column, norm = _words_with_a_column(vocabulary, typed, w.draft.sublinear, progress)
    rows = [*with_column, *_other_words(vocabulary, typed, with_column, progress)][:MOST_ROWS]
    column = shown_text(w, w.draft)
    grid = Grid(
        "Counts and weights",
        trs("word", "1_+_ln_count" if w.draft.sublinear else "count", "texts", "idf", "×_idf", "tf_idf"),
        rows,
        frozenset(range(1, 6)),
        wide=0,
        evidence=[Evidence.in_training(row.word, train, column, vocabulary.tokeniser) for row in rows],
        id="weights",
    )
    if not with_column:
        return Panel(
            "None of this text's words has a column, so the model gets only zeros.",
            ((Passages("Steps", tuple(steps), id="steps"), grid),),
        )
    largest = with_column[0]
    steps.append(_worked_example(largest, norm, len(train)))
    return Panel(
        f"This text has a value in {len(with_column):,} of the {len(vocabulary.names):,} word columns. "
        f"The word {wording.quoted(largest.word)} has the largest value.",
        ((Passages("Steps", tuple(steps), id="steps"), grid),),
        f"{one_text.note(w, w.draft)}IDF is calculated from the training rows.",
        widths=((4, 5),),
    )


def _token_steps(typed: str, tokeniser: Tokeniser) -> list[Passage]:
    """Return the text after each step: lower case, tokens, stop words and stems. What a step changes is highlighted."""
    tokens = text.tokens(typed, tokeniser.chinese_words)
    kept = [token for token in tokens if token not in tokeniser.stop_words]
    steps = [
        Passage("1 Lower case", wording.clipped(text.lower(typed), 600) or "(nothing)"),
        _token_list("2 Tokens", tokens, [token in tokeniser.stop_words for token in tokens], "down"),
    ]
    if tokeniser.stop_words:
        steps.append(_token_list("3 Without stop words", kept, []))
    else:
        steps.append(Passage("3 Stop words", "They are not removed."))
    if tokeniser.stem:
        stems = [tokeniser.form(token) for token in kept]
        steps.append(
            _token_list("4 Stems", stems, [stem != token for stem, token in zip(stems, kept, strict=True)])
        )
    else:
        steps.append(Passage("4 Stems", "Words are not shortened."))
    return steps


def _token_list(
    caption: str, tokens: list[str], is_highlighted: list[bool], tone: Tone = "accent"
) -> Passage:
    """Return the first tokens on one line. `is_highlighted` has an entry for each token, or is empty."""
    if not tokens:
        return Passage(caption, "(nothing)")
    shown = tokens[:MOST_TOKENS]
    highlights = []
    start = 0
    for token, highlighted in zip(shown, is_highlighted, strict=False):
        if highlighted:
            highlights.append((start, start + len(token), tone))
        start += len(token) + len(SEPARATOR)
    line = SEPARATOR.join(shown)
    if len(tokens) > MOST_TOKENS:
        line += " …"
    return Passage(caption, line, tuple(highlights))


def _words_with_a_column(
    vocabulary: Vocabulary, typed: Corpus, sublinear: bool, progress: Progress
) -> tuple[list[WordRow], float]:
    """Return the typed words that have a column, the largest TF-IDF first, and the norm that TF-IDF divides by."""
    only_row = np.array([0])
    counts = vocabulary.count(typed, only_row, sublinear, progress).toarray()[0]
    tfidf = vocabulary.tfidf(typed, only_row, sublinear, progress).toarray()[0]
    products = counts * vocabulary.idf
    rows = [
        WordRow(
            word=vocabulary.names[index],
            uses=wording.number(counts[index], 0 if counts[index] % 1 == 0 else 2),
            texts=wording.whole(vocabulary.frequency[vocabulary.columns[index]]),
            idf=wording.number(vocabulary.idf[index], 3),
            product=wording.number(products[index], 3),
            tfidf=wording.number(tfidf[index], 3),
        )
        for index in np.argsort(-tfidf, kind="stable")
        if counts[index]
    ]
    return rows, float(np.linalg.norm(products))


def _other_words(
    vocabulary: Vocabulary, typed: Corpus, with_column: list[WordRow], progress: Progress
) -> list[WordRow]:
    """Return the typed words that have no column, because they are new, too rare or too common."""
    typed_counts = counts_of(typed, vocabulary.tokeniser, progress)
    listed = {row.word for row in with_column}
    index_of = vocabulary.counts.index
    rows = []
    for word, uses in zip(typed_counts.names, typed_counts.matrix.toarray()[0], strict=True):
        if word not in listed:
            training_texts = vocabulary.frequency[index_of[word]] if word in index_of else 0
            rows.append(WordRow(word, wording.whole(uses), wording.whole(training_texts)))
    return rows


def _worked_example(row: WordRow, norm: float, training_texts: int) -> Passage:
    """Return the calculation of one word's TF-IDF, as scikit-learn does it."""
    return Passage(
        f"5 How the TF-IDF of {wording.quoted(row.word)} is calculated",
        f"IDF = ln((1 + {training_texts:,} training texts) ÷ (1 + {row.texts} with it)) + 1 = {row.idf}.\u2028"
        f"Count × IDF = {row.uses} × {row.idf} = {row.product}.\u2028"
        "Divide by the square root of the sum of the squares of all such values: "
        f"{row.product} ÷ {wording.number(norm, 3)} = {row.tfidf}.",
    )
