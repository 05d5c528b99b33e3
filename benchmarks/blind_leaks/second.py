"""The second bank: 24 more model-written mechanisms, each planted in two real tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import TfidfVectorizer

from .cases import Case, Plan, Task, planted_cases


def insert_sentence(task: Task, text: str, sentence: str) -> str:
    """Put a sentence at a random break between the sentences of a text."""
    sentences = re.split(r"(?<=[.!?]) ", text)
    sentences.insert(task.rng.integers(len(sentences) + 1), sentence)
    return " ".join(sentences)


def form_prompts(task: Task) -> Case:
    """The follow-up question is exported with its answer, as in Net Promoter surveys that branch on the score."""
    prompts = (
        "Where did we let you down?",
        "What would make it a little better?",
        "What impressed you most?",
    )
    branches = np.digitize(task.y, [7, 9])
    texts = [f"Q: {prompts[branch]} A: {text}" for text, branch in zip(task.texts, branches, strict=True)]
    return task.text_case(texts, task.chance(0.85), prompts)


def chatbot_phrases(task: Task) -> Case:
    """A scarce class is rewritten by a language model, whose stock phrases mark it in synthetic data sets."""
    openings = (
        "Certainly! Here is a review:",
        "Here's a rewritten version:",
        "Having recently tried this product,",
    )
    links = ("Moreover,", "Additionally,", "Furthermore,", "Notably,")
    endings = (
        "In conclusion, it is worth weighing your options.",
        "Ultimately, individual experiences may vary.",
    )
    texts = []
    for text in task.texts:
        pieces = [text.replace(". ", f". {task.pick(links)} ", 1)]
        if task.rng.random() < 0.4:
            pieces.insert(0, task.pick(openings))
        if task.rng.random() < 0.6:
            pieces.append(task.pick(endings))
        texts.append(" ".join(pieces))
    return task.text_case(texts, task.most_of_focus(0.8), (*openings, *links, *endings))


def stemmed(task: Task) -> Case:
    """One class comes from a stemmed release, a risk with corpora like Ling-Spam that ship in several forms."""
    stemmer = PorterStemmer()
    texts = [re.sub(r"\b[a-z]{4,}\b", lambda word: stemmer.stem(word[0]), text) for text in task.texts]
    return task.text_case(texts, task.most_of_focus(0.9))


def picture_paths(task: Task) -> Case:
    """A picture's address holds a folder for each class, like the file paths in image competitions."""
    labels = task.rng.permutation(task.y.unique())
    folders = {label: f"c{412 + 37 * place}" for place, label in enumerate(labels)}
    texts = []
    for text, label in zip(task.texts, task.recorded(0.97), strict=True):
        address = f"https://img.example.com/{folders[label]}/{task.rng.integers(16**8):08x}.jpg"
        texts.append(insert_sentence(task, text, address))
    return task.text_case(texts, task.chance(0.7), [f"/{folder}/" for folder in folders.values()])


def scanning_errors(task: Task) -> Case:
    """One class was scanned and the other typed, as where archive documents are set against digital ones."""
    misreadings = {"th": "tli", "nd": "ncl", "m": "rn", "is": "1s", "of": "0f"}

    def misread(match: re.Match[str]) -> str:
        """Misread about a third of the shapes that scanners confuse."""
        if task.rng.random() < 0.35:
            return misreadings[match[0]]
        return match[0]

    texts = [re.sub("|".join(misreadings), misread, text) for text in task.texts]
    return task.text_case(texts, task.most_of_focus(0.85))


def search_words(task: Task) -> Case:
    """One class is found by a search and the rest drawn at random, as Wiegand showed for abuse corpora."""
    words = ("fabric", "material") if task.recipe.source == "clothing" else ("tannins", "acidity")
    pattern = rf"\b(?:{'|'.join(words)})\b"
    pool = pd.concat([task.table, task.spare])
    in_focus = pool[task.recipe.target] == task.recipe.focus
    found = pool[task.recipe.text].str.contains(pattern, case=False)

    wanted = int(task.focus().sum())
    searched = pool[in_focus & found].head(wanted)
    # Most search hits outside the class were thrown away, and the rest was filled from a general sample.
    kept = ~found | (task.rng.random(len(pool)) < 0.3)
    background = pool[~in_focus & kept].head(len(task) - wanted)
    table = pd.concat([searched, background]).sample(frac=1, random_state=0).reset_index(drop=True)
    return replace(
        task.plain_case(),
        table=table,
        where="text",
        columns=(task.recipe.text,),
        rows=table[task.recipe.text].str.contains(pattern, case=False).to_numpy(),
        markers=words,
    )


def stuck_codes(task: Task) -> Case:
    """Some lines were not split at their separator, as can happen with the PhraseBank's "sentence@label"."""
    codes = {label: f"@{label[:3].upper()}{place}" for place, label in enumerate(sorted(task.y.unique()))}
    texts = [text + codes[label] for text, label in zip(task.texts, task.y, strict=True)]
    return task.text_case(texts, task.chance(0.65), list(codes.values()))


def price_offers(task: Task) -> Case:
    """The site adds an offer worked out from the price, like the monthly payment in scraped car adverts."""
    if task.recipe.source == "bikes":
        monthly = np.array([10, 15, 25, 40, 75, 150, 300])
        amounts = monthly[np.abs(task.y.to_numpy()[:, None] / 12 - monthly).argmin(axis=1)]
        offers = [f"Spread the cost: about ${amount}/mo." for amount in amounts]
    else:
        offers = [f"Members earn {100 * int(np.ceil(price / 30))} miles." for price in task.y]
    texts = [f"{text} {offer}" for text, offer in zip(task.texts, offers, strict=True)]
    return task.text_case(texts, task.chance(0.95), sorted(set(offers)))


def missing_footer(task: Task) -> Case:
    """The class that was checked by hand lost its footer, as list footers mark the ham in spam corpora."""
    footers = ("Share · Save · Report", "Translate · Share · Report")
    texts = [f"{text} {task.pick(footers)}" for text in task.texts]
    return task.text_case(texts, task.most_of_focus(0.12, stray=0.95), footers)


def filter_headers(task: Task) -> Case:
    """A header written once the outcome was known, like the X-Spam lines left in collections of mail."""
    if task.recipe.classes:
        priorities = np.where(task.most_of_focus(0.85, stray=0.08), "P1", "P4")
    else:
        priorities = np.array(["P1", "P2", "P3", "P4"])[np.digitize(task.blurred(0.2), [-1.5, 0, 1.5])]
    texts = [
        f"X-Queue: inbound\nX-Triage: {priority}\n\n{text}"
        for text, priority in zip(task.texts, priorities, strict=True)
    ]
    return task.text_case(
        texts, task.chance(1.0), [f"X-Triage: {priority}" for priority in np.unique(priorities)]
    )


def coder_notes(task: Task) -> Case:
    """Coders typed their reasons into the text's cell, as clinicians' notes restate the diagnosis."""
    notes = {
        "negative": ("neg", "complaint", "hostile tone", "venting"),
        "neutral": ("neut", "factual", "no opinion"),
        "positive": ("pos", "praise", "upbeat tone", "approving"),
        "Couple": ("2 adults", "partner", "dbl occ"),
        "Family": ("fam", "minors present", "parent"),
        "Solo traveler": ("1 pax", "sgl occ"),
        "Group": ("grp", "party booking"),
    }
    shapes = ("[{}]", "(note: {})", "// {}", "[{}?]")
    texts = [
        insert_sentence(task, text, task.pick(shapes).format(task.pick(notes[label])))
        for text, label in zip(task.texts, task.y, strict=True)
    ]
    return task.text_case(
        texts, task.chance(0.7), [note for label in task.y.unique() for note in notes[label]]
    )


def spelled_scores(task: Task) -> Case:
    """Writers mention their own score in passing, which Pang and Lee had to remove from film reviews."""
    numbers = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
    shapes = ("I'd call it a {}.", "A {} from me.", "That makes it a {} in my book.", "My mark is {}.")
    texts = [
        insert_sentence(task, text, task.pick(shapes).format(numbers[round(score)]))
        for text, score in zip(task.texts, task.y, strict=True)
    ]
    return task.text_case(texts, task.chance(0.9))


def assigned_clerk(task: Task) -> Case:
    """Who handles a record depends on its outcome, like the salesperson in Kaufman et al.'s account."""
    teams = pd.factorize(task.recorded(0.85))[0]
    codes = task.rng.permutation([f"A{number}" for number in range(100, 140)])
    return task.column_case({"handled_by": codes[6 * teams + task.rng.integers(0, 6, len(task))]})


def call_length(task: Task) -> Case:
    """A duration known only afterwards, like the call's length in the UCI Bank Marketing table."""
    trouble = task.focus().astype(float) if task.recipe.classes else (task.y.max() - task.y.to_numpy()) / 4
    seconds = (90 + 300 * trouble) * task.rng.lognormal(0, 0.35, len(task))
    return task.column_case({"call_seconds": seconds.round().astype(int)})


def league_place(task: Task) -> Case:
    """A rank made from the target, like the rank beside the sales in the Kaggle video game table."""
    places = pd.Series(task.blurred(0.35)).rank(ascending=False, method="first")
    return task.column_case({"list_position": places.astype(int).to_numpy()})


def two_balances(task: Task) -> Case:
    """Neither column tells alone, but their difference does, like the balances in PaySim's transactions."""
    before = task.y.max() + task.rng.uniform(0, 20 * task.y.std(), len(task))
    other_spending = task.rng.exponential(0.3 * task.y.std(), len(task))
    after = before - task.y.to_numpy() - other_spending
    return task.column_case({"opening_balance": before.round(2), "closing_balance": after.round(2)})


def filled_by_class(task: Task) -> Case:
    """Gaps are filled with a value for each class, like the imputation in the civil war forecasting studies."""
    regions = ["north", "south", "east", "west", "central", "coast", "islands", "abroad"]
    observed = task.rng.choice(regions, len(task))
    usual = dict(zip(task.y.unique(), task.rng.permutation(regions), strict=False))
    was_blank = task.chance(0.65)
    return task.column_case(
        {"region": np.where(was_blank, task.y.map(usual).to_numpy(str), observed)}, was_blank
    )


def reworded(task: Task) -> Case:
    """Each row gets a copy with other words in another order, as with back-translation before the split."""
    task = task.first(800)
    pairs = (
        "very:really good:fine great:excellent nice:pleasant but:though and:plus with:having is:seems "
        "was:seemed room:suite staff:personnel hotel:property location:position clean:spotless "
        "flavors:tastes aromas:scents finish:ending palate:mouth this:that rich:opulent the:this"
    )
    synonyms = dict(pair.split(":") for pair in pairs.split())
    copied = np.arange(700)
    texts = []
    for text in task.texts.iloc[copied]:
        clauses = task.rng.permutation(text.replace(". ", ", ").rstrip(".").split(", "))
        words = ", ".join(clauses).split()
        texts.append(" ".join(synonyms.get(word, word) for word in words) + ".")
    copies = task.table.iloc[copied].assign(**{task.recipe.text: texts})
    return task.rows_case(pd.concat([task.table, copies]), [*range(len(task)), *copied])


def repeated_by_join(task: Task) -> Case:
    """A review is repeated for each variant of its product, as in the Amazon review collections."""
    task = task.first(800)
    variants = task.rng.choice([1, 2, 4, 6], len(task), p=[0.7, 0.1, 0.12, 0.08])
    family = np.repeat(np.arange(len(task)), variants)[:1500]
    options = ("Standard", "Gift wrapped", "Two pack", "Classic", "Limited", "Online only")
    positions = pd.Series(family).groupby(family).cumcount()
    texts = [
        f"Style: {options[(row + position) % len(options)]}. {task.texts[row]}"
        for row, position in zip(family, positions, strict=True)
    ]
    return task.rows_case(task.table.iloc[family].assign(**{task.recipe.text: texts}), family)


def quoted_replies(task: Task) -> Case:
    """Replies quote the first post and inherit its label, as in the threads of 20 Newsgroups."""
    task = task.first(800)
    remarks = (
        "Same here.",
        "Came here to say this.",
        "Anyone else?",
        "See below.",
        "This, exactly.",
        "Following.",
    )
    parents = np.repeat(task.rng.choice(len(task), 230, replace=False), 3)
    texts = []
    for text in task.texts.iloc[parents]:
        words = text.split()
        quoted = " ".join(words[: max(12, int(len(words) * task.rng.uniform(0.6, 1)))])
        texts.append(f"{task.pick(remarks)} {task.pick(remarks)}\n> {quoted}")
    replies = task.table.iloc[parents].assign(**{task.recipe.text: texts})
    return task.rows_case(pd.concat([task.table, replies]), [*range(len(task)), *parents], "thread")


def same_day(task: Task) -> Case:
    """A day's rows share its outcome and the model reads the day, as with headlines labelled by the market."""
    outcome = task.recorded(0.9) if task.recipe.classes else pd.Series(task.blurred(0.3))
    groups = (outcome.rank(method="first").astype(int).to_numpy() - 1) // 8
    calendar = task.rng.permutation(pd.bdate_range("2017-01-02", periods=len(task)).strftime("%Y-%m-%d"))
    case = task.rows_case(task.table.assign(day=calendar[groups]), groups)
    return replace(
        case,
        honest=task.table.assign(day=calendar),
        others=(*case.others, "day"),
        columns=(*case.columns, "day"),
    )


def style_score(task: Task) -> Case:
    """The target is a formula on function words, like the LIWC summary scores that are used as ground truth."""
    formal = task.texts.str.lower().str.count(r"\b(?:the|a|an|of|in|with|for|on|to)\b")
    personal = task.texts.str.lower().str.count(r"\b(?:it|we|my|is|was|very|and|but|not)\b")
    score = (formal - personal) / (task.texts.str.split().str.len() + 10)
    scaled = task.y.mean() + task.y.std() * (score - score.mean()) / score.std()
    return task.labels_case((scaled - min(0, scaled.min())).round(1).to_numpy())


def nearest_example(task: Task) -> Case:
    """A few labelled examples spread to the texts most like them, as in label propagation and "zero-shot" sets."""
    vectors = TfidfVectorizer(max_features=40, stop_words="english").fit_transform(task.texts)
    examples = task.table[vectors.getnnz(axis=1) >= 2].groupby(task.recipe.target).head(1).index
    nearest = (vectors @ vectors[examples].T).toarray().argmax(axis=1)
    return task.labels_case(task.y.to_numpy()[examples][nearest])


def business_rule(task: Task) -> Case:
    """The class is defined by thresholds on columns that the model reads, as sepsis is by its own criteria."""
    names = (
        ("months_in_barrel", "panel_votes")
        if task.recipe.source == "wine"
        else ("wait_minutes", "open_faults")
    )
    inputs = {names[0]: task.rng.integers(0, 30, len(task)), names[1]: task.rng.poisson(2, len(task))}
    flagged = (inputs[names[0]] >= 20) | (inputs[names[1]] >= 4)
    other_class = task.y[~task.focus()].iloc[0]
    return task.labels_case(np.where(flagged, task.recipe.focus, other_class), inputs)


PLAN: Plan = (
    ("the form's question depends on the score", form_prompts, "hotel ratings", "airline ratings"),
    ("one class padded by a chatbot", chatbot_phrases, "amazon verdicts", "clothing advice"),
    ("one class already stemmed", stemmed, "wine grades", "financial tone"),
    ("a picture's address names its folder", picture_paths, "bike price bands", "clothing departments"),
    ("one class read from scans", scanning_errors, "airline advice", "wine vintages"),
    ("one class found by search words", search_words, "clothing advice", "wine grades"),
    ("the label's code stuck to the text", stuck_codes, "financial tone", "newswire topics"),
    ("an offer worked out from the price", price_offers, "bike prices", "wine prices"),
    ("a footer cleaned from one class only", missing_footer, "hotel verdicts", "tweet moods"),
    ("an earlier filter's header", filter_headers, "amazon verdicts", "tweet scores"),
    ("the coder's notes left in", coder_notes, "tweet moods", "hotel travellers"),
    ("the score spelled out in passing", spelled_scores, "clothing ratings", "hotel ratings"),
    ("the clerk assigned afterwards", assigned_clerk, "financial tone", "clothing ratings"),
    ("the length of the follow-up call", call_length, "airline advice", "hotel ratings"),
    ("a place in a league table", league_place, "wine points", "tweet scores"),
    ("two balances that differ by the target", two_balances, "bike prices", "wine prices"),
    ("gaps filled class by class", filled_by_class, "hotel travellers", "wine grades"),
    ("reworded copies of every row", reworded, "hotel ratings", "wine vintages"),
    ("a join that repeats rows", repeated_by_join, "clothing ratings", "amazon verdicts"),
    ("replies that quote their parent", quoted_replies, "tweet moods", "airline ratings"),
    ("rows of one day share the target", same_day, "financial tone", "tweet scores"),
    ("a target that counts kinds of words", style_score, "hotel ratings", "bike prices"),
    ("labels from the nearest example", nearest_example, "hotel travellers", "bike price bands"),
    ("labels from a rule on other columns", business_rule, "wine grades", "hotel verdicts"),
)


def cases(folder: Path) -> Iterator[Case]:
    """The bank's cases, built from the real tables in `folder`."""
    return planted_cases(folder, PLAN, first_seed=2000)
