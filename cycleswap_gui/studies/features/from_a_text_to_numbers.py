"""One text, followed step by step from its letters to its TF-IDF weights."""

import numpy as np

from cycleswap_gui.content.choices import followed
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import Vocabulary, counts_of
from cycleswap_gui.panel import Evidence, Grid, Panel, Passage, Passages, Tone, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, one_text
from cycleswap_gui.studies.features import from_a_text_to_meaning
from cycleswap_gui.workspace import Workspace, replace_at, shown_text

MOST_TOKENS = 120
MOST_ROWS = 200


def _listing(caption: str, tokens: list[str], marked: list[bool], tone: Tone = "accent") -> Passage:
    marks, place = [], 0
    for token, mark in zip(tokens[:MOST_TOKENS], marked, strict=False):
        if mark:
            marks.append((place, place + len(token), tone))
        place += len(token) + len(" · ")
    more = " …" if len(tokens) > MOST_TOKENS else ""
    return Passage(caption, " · ".join(tokens[:MOST_TOKENS]) + more or "(nothing)", tuple(marks))


def study(w: Workspace, progress: Progress) -> Panel:
    if followed(w) == "meaning":
        return from_a_text_to_meaning.study(w, progress)
    column, train = shown_text(w, w.draft), fits.training_rows(w, progress)
    vocabulary = Vocabulary.learn(
        replace_at(w.draft, "learner", "auto"), one_text.corpus(w, progress, w.draft), train, progress
    )
    tokeniser, corpus, row = vocabulary.tokeniser, Corpus([w.typed.text]), np.array([0])
    tokens = text.tokens(corpus.at(0), tokeniser.chinese_words)
    kept = [token for token in tokens if token not in tokeniser.stop_words]
    forms = [tokeniser.form(token) for token in kept]
    steps = [
        Passage("1 Lower case", wording.clipped(text.lower(corpus.at(0)), 600) or "(nothing)"),
        _listing("2 Tokens", tokens, [token in tokeniser.stop_words for token in tokens], "down"),
        _listing("3 Without stop words", kept, [])
        if tokeniser.stop_words
        else Passage("3 Stop words", "They are not removed."),
        _listing("4 Stems", forms, [form != token for form, token in zip(forms, kept, strict=True)])
        if tokeniser.stem
        else Passage("4 Stems", "Words are not shortened."),
    ]

    own = counts_of(corpus, tokeniser, progress)
    counts = vocabulary.count(corpus, row, w.draft.sublinear, progress).toarray()[0]
    weights = vocabulary.tfidf(corpus, row, w.draft.sublinear, progress).toarray()[0]
    products = counts * vocabulary.idf
    used = [n for n in np.argsort(-weights, kind="stable") if counts[n]]
    rows = [
        (
            vocabulary.names[n],
            wording.number(counts[n], 0 if counts[n] % 1 == 0 else 2),
            wording.whole(vocabulary.frequency[vocabulary.columns[n]]),
            *(wording.number(value, 3) for value in (vocabulary.idf[n], products[n], weights[n])),
        )
        for n in used
    ]
    known = {each[0] for each in rows}
    for name, count in zip(own.names, own.matrix.toarray()[0], strict=True):
        if name not in known:
            seen = (
                vocabulary.frequency[vocabulary.counts.index[name]] if name in vocabulary.counts.index else 0
            )
            rows.append((name, wording.whole(count), wording.whole(seen), "", "", "no column"))
    rows = rows[:MOST_ROWS]
    grid = Grid(
        "Counts and weights",
        trs("word", "1_+_ln_count" if w.draft.sublinear else "count", "texts", "idf", "×_idf", "tf_idf"),
        rows,
        frozenset(range(1, 6)),
        wide=0,
        evidence=[Evidence.in_training(each[0], train, column, tokeniser) for each in rows],
        id="weights",
    )
    if not used:
        return Panel(
            "None of this text's words has a column, so the model gets only zeros.",
            ((Passages("Steps", tuple(steps), id="steps"), grid),),
        )
    top, length = rows[0], wording.number(float(np.linalg.norm(products)), 3)
    steps.append(
        Passage(
            f"5 How the TF-IDF of {wording.quoted(top[0])} is calculated",
            f"IDF = ln((1 + {len(train):,} training texts) ÷ (1 + {top[2]} with it)) + 1 = {top[3]}.\u2028"
            f"Count × IDF = {top[1]} × {top[3]} = {top[4]}.\u2028"
            f"Divide by the square root of the sum of the squares of all such values: {top[4]} ÷ {length} = {top[5]}.",
        )
    )
    said = f"This text has a value in {len(used):,} of the {len(vocabulary.names):,} word columns. "
    said += f"The word {wording.quoted(top[0])} has the largest value."
    return Panel(
        said,
        ((Passages("Steps", tuple(steps), id="steps"), grid),),
        f"{one_text.note(w, w.draft)}IDF is calculated from the training rows.",
        widths=((4, 5),),
    )
