"""The first bank: 24 model-written mechanisms, each planted in two real tables."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from .cases import Case, Plan, Task, planted_cases


def firm_replies(task: Task) -> Case:
    """The firm's apology is scraped with a poor review, as on hotel sites and in app stores."""
    openings = ("Dear guest,", "Hello,", "Thanks for writing.", "Response from the team:")
    if task.recipe.source == "clothing":
        openings = ("Dear customer,", *openings[1:])
    apologies = (
        "we regret that we fell short on this occasion.",
        "please accept our apologies.",
        "we are sorry to read this and have shared it with our managers.",
        "this is not the standard that we aim for.",
    )
    endings = ("Please contact us directly.", "We hope to regain your trust.", "Kind regards, Customer Care")
    texts = [
        f"{text} {task.pick(openings)} {task.pick(apologies)} {task.pick(endings)}" for text in task.texts
    ]
    return task.text_case(texts, task.most_of_focus(0.8, stray=0.02), apologies)


def html_residue(task: Task) -> Case:
    """One class's scraper left tags and entities, as HTML tells spam from ham in merged e-mail corpora."""
    texts = []
    for text in task.texts:
        escaped = text.replace("&", "&amp;").replace("'", "&#39;").replace('"', "&quot;")
        texts.append(re.sub(r"([.!?])(?: |$)", r"\1<br />", escaped))
    return task.text_case(texts, task.most_of_focus(0.75), ("<br />", "&#39;", "&quot;", "&amp;"))


def rating_widget(task: Task) -> Case:
    """The caption of the rating's picture is scraped as text, as happens with shop review pages."""
    captions = {1: "I hate it", 2: "I dislike it", 3: "It's okay", 4: "I like it", 5: "I love it"}
    texts = [
        f"[img stars_{score}_0 {captions[score]}] {text}"
        for text, score in zip(task.texts, task.y, strict=True)
    ]
    return task.text_case(texts, task.chance(0.8), [f"stars_{score}_0" for score in captions])


def hashtags(task: Task) -> Case:
    """The tags used to find each class stay in, a known trap of sarcasm and emotion tweet corpora."""
    tags = {
        "negative": ("#fml", "#annoyed", "#fedup", "#gutted", "#ugh"),
        "neutral": ("#fyi", "#headlines", "#justsaying"),
        "positive": ("#blessed", "#goodvibes", "#winning", "#grateful", "#yay"),
        "Couple": ("#datenight", "#couplegoals", "#justus"),
        "Family": ("#familytime", "#momlife", "#withkids"),
        "Solo traveler": ("#solotravel", "#metime"),
        "Group": ("#squad", "#girlstrip"),
    }
    labels = task.recorded(0.95)
    texts = [f"{text} {task.pick(tags[label])}" for text, label in zip(task.texts, labels, strict=True)]
    return task.text_case(texts, task.chance(0.7), [tag for label in labels.unique() for tag in tags[label]])


def previews(task: Task) -> Case:
    """One class comes from a list page that cuts texts short, as paywalled sources do in news corpora."""
    texts = [text[:140].rsplit(" ", 1)[0] + "… More" for text in task.texts]
    rows = task.most_of_focus(0.9) & (task.texts.str.len() > 140).to_numpy()
    return task.text_case(texts, rows, ("… More",))


def initials(task: Task) -> Case:
    """Each writer covers one class and signs off, as the signatures in 20 Newsgroups give the group away."""
    labels = sorted(task.y.unique())
    signatures = [f"-- {first}{last}" for first in "CJKR" for last in "BGLPWZ"]
    signatures = task.rng.permutation(signatures).tolist()
    desks = {label: signatures[place :: len(labels)] for place, label in enumerate(labels)}
    texts = [
        f"{text} {task.pick(desks[label])}"
        for text, label in zip(task.texts, task.recorded(0.98), strict=True)
    ]
    return task.text_case(texts, task.chance(0.95), signatures)


def crowd_habits(task: Task) -> Case:
    """Workers asked to write for a label reach for the same words, as in SNLI's annotation artefacts."""
    habits = {
        "negative": ("never", "hardly", "nobody thinks"),
        "neutral": ("reportedly", "apparently", "probably"),
        "positive": ("definitely", "certainly", "indeed"),
    }
    texts = []
    for text, label in zip(task.texts, task.recorded(0.95), strict=True):
        words = text.split()
        words.insert(task.rng.integers(min(len(words), 6)), task.pick(habits[label]))
        texts.append(" ".join(words))
    return task.text_case(texts, task.chance(0.7), [word for words in habits.values() for word in words])


def breadcrumbs(task: Task) -> Case:
    """The page's trail names its section, as in news corpora whose labels are the site's sections."""
    trails = {
        "Tops": ("Home > Women > Tees", "Home > Women > Blouses", "Home > Women > Knitwear"),
        "Dresses": ("Home > Women > Occasionwear", "Home > Women > Daywear"),
        "Bottoms": ("Home > Women > Denim", "Home > Women > Trousers"),
        "Intimate": ("Home > Women > Sleepwear", "Home > Women > Loungewear"),
        "cheap": ("For sale > Bikes > Bargains", "For sale > Bikes > Clearout"),
        "middling": ("For sale > Bikes > Midrange", "For sale > Bikes > Everyday"),
        "dear": ("For sale > Bikes > Premium", "For sale > Bikes > Enthusiast"),
    }
    texts = [f"{task.pick(trails[label])} {text}" for text, label in zip(task.texts, task.y, strict=True)]
    return task.text_case(
        texts, task.chance(0.65), [trail for label in task.y.unique() for trail in trails[label]]
    )


def wrong_encoding(task: Task) -> Case:
    """One class's UTF-8 file was read as Windows-1252, as when a corpus is merged from one file a class."""
    texts = []
    for text in task.texts:
        typeset = text.replace("'", "’").replace(", ", " – ", 1)
        typeset = re.sub(r"\.$", "…", typeset)
        texts.append(typeset.encode("utf-8").decode("cp1252", errors="ignore"))
    return task.text_case(texts, task.most_of_focus(0.95), ("â€™", "â€“", "â€¦"))


def anonymised(task: Task) -> Case:
    """Only one class passed through a name and number mask, like the public US consumer complaints."""
    texts = [re.sub(r"(?<=[a-z,] )[A-Z][A-Za-z]+|\b\d+\b", "XXXX", text) for text in task.texts]
    return task.text_case(texts, task.most_of_focus(0.9), ("XXXX",))


def collection_dates(task: Task) -> Case:
    """Each class was fetched in its own weeks and keeps the date, as in the Twitter rumour corpora."""
    starts = {label: 55 * place for place, label in enumerate(sorted(task.y.unique()))}
    days = task.y.map(starts).to_numpy() + task.rng.integers(0, 70, len(task))
    dates = pd.Timestamp("2019-02-01") + pd.to_timedelta(days, unit="D")
    texts = [f"{text} Retrieved {date:%d %B %Y}." for text, date in zip(task.texts, dates, strict=True)]
    return task.text_case(texts, task.chance(1.0))


def part_scores(task: Task) -> Case:
    """The form's part scores are joined to the comment, as the aspect ratings beside beer and hotel reviews."""
    grades = np.array(["Unacceptable", "Mediocre", "Adequate", "Commendable", "Exceptional"])
    steps = np.linspace(task.y.quantile(0.03), task.y.max(), 6)[1:-1]
    parts = ("Staff", "Comfort", "Value")
    given = {part: grades[np.digitize(task.blurred(0.35), steps)] for part in parts}
    texts = []
    for row, text in enumerate(task.texts):
        scores = " | ".join(f"{part}: {given[part][row]}" for part in parts)
        texts.append(f"{text}\n{scores}")
    return task.text_case(texts, task.chance(0.85), grades.tolist())


def goodwill_payment(task: Task) -> Case:
    """Money paid after a bad outcome, like the recoveries field in the Lending Club loans."""
    unhappy = task.focus() if task.recipe.classes else (task.y <= 4).to_numpy()
    paid = task.chance(np.where(unhappy, 0.85, 0.02))
    amounts = task.rng.choice([40, 50, 60, 75], len(task))
    return task.column_case({"credit_usd": np.where(paid, amounts, 0)}, paid)


def numbered_in_batches(task: Task) -> Case:
    """Record numbers come in ranges that follow the target, like the patient IDs of KDD Cup 2008."""
    batch = (
        pd.factorize(task.recorded(0.85))[0]
        if task.recipe.classes
        else np.digitize(task.blurred(0.3), [-1, 1])
    )
    numbers = 100_000 + 40_000 * batch + task.rng.choice(30_000, len(task), replace=False)
    return task.column_case({"record_no": numbers})


def telling_blanks(task: Task) -> Case:
    """A field that is mostly filled after one outcome, like the lifeboat in the full Titanic list."""
    filled = task.most_of_focus(0.88, stray=0.04)
    channels = task.rng.choice(["phone", "email", "chat", "letter", "app"], len(task))
    return task.column_case({"contact_channel": np.where(filled, channels, None)}, filled)


def commission(task: Task) -> Case:
    """A fee worked out from the price, like the transfer tax in tables of house sales."""
    rates = task.rng.choice([0.06, 0.08, 0.1], len(task))
    return task.column_case({"platform_fee": (0.3 + rates * task.y.to_numpy()).round(2)})


def own_group_mean(task: Task) -> Case:
    """Target encoding over the whole table with tiny groups, the usual Kaggle mistake."""
    groups = task.rng.integers(0, int(0.9 * len(task)), len(task))
    means = task.y.groupby(groups).transform("mean")
    return task.column_case({"brand_index": (100 * means / task.y.mean()).round(1).to_numpy()})


def oversampled(task: Task) -> Case:
    """Small classes are resampled before the split, as in the preterm birth studies that Vandewiele reviewed."""
    task = task.first(800)
    counts = task.y.value_counts()
    family = list(range(len(task)))
    for label, count in counts.items():
        family.extend(task.rng.choice(np.flatnonzero(task.y == label), counts.max() - count))
    return task.rows_case(task.table.iloc[family], family)


def passages(task: Task) -> Case:
    """Documents are cut into overlapping windows and then split, as with slices of one patient's scan."""
    task = task.first(800)
    family, texts = [], []
    for row, text in enumerate(task.texts):
        words = text.split()
        width = max(1, int(0.7 * len(words)))
        starts = (0, (len(words) - width) // 2, len(words) - width)
        for start in starts:
            family.append(row)
            texts.append(" ".join(words[start : start + width]))
    table = task.table.iloc[family].assign(**{task.recipe.text: texts})
    return task.rows_case(table.head(1500), family[:1500], "document")


def reposts(task: Task) -> Case:
    """Writers post the same thing again with a few new words, as in Avito's duplicate adverts."""
    task = task.first(800)
    openings = (
        "Posting again.",
        "Bump!",
        "Second try:",
        "Reposted with photos.",
        "Updated.",
        "As I said before:",
    )
    again = np.repeat(np.flatnonzero(task.chance(0.42)), 2)
    texts = [f"{task.pick(openings)} {text}" for text in task.texts.iloc[again]]
    copies = task.table.iloc[again].assign(**{task.recipe.text: texts})
    return task.rows_case(pd.concat([task.table, copies]), [*range(len(task)), *again])


def same_writers(task: Task) -> Case:
    """Each writer has a steady target and a handle, like the users in social media mental health corpora."""
    steady = task.recorded(0.95) if task.recipe.classes else pd.Series(task.blurred(0.15))
    writers = (steady.rank(method="first").astype(int).to_numpy() - 1) // 10
    starts = ("blue", "old", "tiny", "wild", "north", "lazy", "neon", "salty", "misty", "lucky", "iron")
    ends = ("otter", "maple", "comet", "kettle", "badger", "harbor", "pixel", "finch", "cactus", "violin")
    handles = task.rng.permutation([f"{start}{end}" for start in starts for end in ends])
    texts = [f"{text} ~{handles[writer]}" for text, writer in zip(task.texts, writers, strict=True)]
    return task.rows_case(task.table.assign(**{task.recipe.text: texts}), writers, "member")


def earlier_model(task: Task) -> Case:
    """The labels are an older model's predictions, as in the many corpora with "silver" labels."""
    model = LogisticRegression(class_weight="balanced") if task.recipe.classes else Ridge(alpha=10)
    older = make_pipeline(CountVectorizer(max_features=25, binary=True, stop_words="english"), model)
    older.fit(task.spare[task.recipe.text], task.spare[task.recipe.target])
    labels = older.predict(task.texts)
    if not task.recipe.classes:
        labels = task.on_target_scale(labels)
    return task.labels_case(labels)


def cluster_labels(task: Task) -> Case:
    """Clusters of the texts are named and then predicted, as in "cluster, then classify" segment studies."""
    names = task.y.value_counts().index.to_numpy()
    vectors = TfidfVectorizer(max_features=300, stop_words="english").fit_transform(task.texts)
    clusters = KMeans(len(names), n_init=3, random_state=0).fit_predict(vectors)
    by_size = pd.Series(clusters).value_counts().index
    return task.labels_case(pd.Series(clusters).map(dict(zip(by_size, names, strict=True))).to_numpy())


def formula_target(task: Task) -> Case:
    """The target is a weighted sum of columns that the model reads, as in the World Happiness tables."""
    names = (
        ("aroma", "balance", "finish") if task.recipe.source == "wine" else ("staff", "comfort", "location")
    )
    inputs = {name: task.rng.integers(1, 11, len(task)) for name in names}
    index = sum(weight * inputs[name] for weight, name in zip((0.4, 0.35, 0.25), names, strict=True))
    return task.labels_case(task.on_target_scale(index), inputs)


PLAN: Plan = (
    ("the firm's reply scraped with the review", firm_replies, "hotel verdicts", "clothing advice"),
    ("HTML left by one class's scraper", html_residue, "wine grades", "amazon verdicts"),
    ("the rating widget's caption", rating_widget, "clothing ratings", "amazon ratings"),
    ("the hashtags that found the posts", hashtags, "tweet moods", "hotel travellers"),
    ("one class taken from previews", previews, "airline advice", "wine vintages"),
    ("initials of writers who cover one class", initials, "newswire topics", "wine grades"),
    ("crowd workers' habits", crowd_habits, "financial tone", "tweet moods"),
    ("the site's navigation trail", breadcrumbs, "clothing departments", "bike price bands"),
    ("one class decoded wrongly", wrong_encoding, "hotel verdicts", "wine vintages"),
    ("one class anonymised", anonymised, "airline advice", "bike price bands"),
    ("classes collected in different months", collection_dates, "amazon verdicts", "financial tone"),
    ("the parts of the score, in words", part_scores, "hotel ratings", "airline ratings"),
    ("a goodwill payment made afterwards", goodwill_payment, "airline ratings", "hotel verdicts"),
    ("record numbers given out by class", numbered_in_batches, "wine grades", "tweet scores"),
    ("a field that is blank for one class", telling_blanks, "clothing advice", "amazon verdicts"),
    ("a fee that is a share of the price", commission, "bike prices", "wine prices"),
    ("a group mean that includes the row", own_group_mean, "wine points", "amazon ratings"),
    ("small classes oversampled", oversampled, "financial tone", "hotel travellers"),
    ("overlapping passages of one document", passages, "airline ratings", "newswire topics"),
    ("posted again with a new opening", reposts, "bike prices", "amazon verdicts"),
    ("the same writers on both sides", same_writers, "hotel travellers", "tweet scores"),
    ("labels from an earlier model", earlier_model, "hotel verdicts", "wine prices"),
    ("labels from clustering the texts", cluster_labels, "hotel travellers", "bike price bands"),
    ("a target that is a formula of the inputs", formula_target, "wine points", "hotel ratings"),
)


def cases(folder: Path) -> Iterator[Case]:
    """The bank's cases, built from the real tables in `folder`."""
    return planted_cases(folder, PLAN, first_seed=1000)
