"""Job applications for one analyst role, to show selection, proxies, an unfair lexicon, and notes that leak.

True performance depends on experience, aptitude, four skills and luck. Neither it nor hiring depends on gender or first
language. But managers rate women lower (the rule `bias`), a hobby may show gender (`proxy`), and non-native writers may
use simple, modest words (`style`). Only those who were hired have a rating.

The numbers below define an invented world, and are no estimates. Changing one changes every generated table.
"""

from functools import cache, partial
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from cycleswap_gui.engine.datasets.drawing import category, happens, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, Texts, prose, world_of
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask
from cycleswap_gui.progress import Progress

WOMEN_SHARE = 0.5
NON_NATIVE_SHARE = 0.35
SKILL_LEVELS = 3
"""Each skill is weak (0), average (1) or strong (2)."""
SKILL_MENTION = 0.85
"""The chance that a statement describes a skill."""
LEVEL_CUTS = (56, 65)
"""The true performance from which an applicant is average, and strong."""
NOTE_CUTS = (55, 67)
"""The ratings from which a leaking note describes a middle, and a high, rating."""

MOST_YEARS = 10
AVERAGE_YEARS = 5
"""Experience is spread evenly from 0 to `MOST_YEARS`."""

# Scores are points out of 100. Aptitude, luck, the interview and a manager's error are each a standard normal.
AVERAGE_TEST_SCORE = 65
TEST_POINTS_PER_APTITUDE = 11
AVERAGE_PERFORMANCE = 60
POINTS_PER_YEAR = 0.8
POINTS_PER_APTITUDE = 4
POINTS_PER_LUCK = 4
POINTS_PER_RATING_ERROR = 3

# The weights in the recruiters' impression. Their squares add up to about 1, so it is close to a standard normal.
APTITUDE_WEIGHT = 0.5
SKILLS_WEIGHT = 0.3
INTERVIEW_WEIGHT = 0.81
SKILL_POINTS_SPREAD = 6
"""About the standard deviation of the points from all skills. Dividing by it gives them the scale of the other two."""
NEARLY_ZERO = 1e-12
"""A share is kept this far from 0 and from 1, which have no normal quantile."""

# The numbers of groups of phrases, in the order of the world file.
NEUTRAL_PASTIMES = 2  # after those of men (0) and women (1)
ROUTINE_NOTES = 3  # after those for a low, a middle and a high rating
REJECTION_NOTES = 4


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    """Return the columns of `rows` job applications."""
    return in_blocks(rows, seed, "Writing applications", progress, partial(_applications, rules))


def _applications(rules: dict[str, float], rng: Generator, rows: Indices) -> tuple[Column, ...]:
    """Draw one block of the table, with an applicant for each of `rows`: the people, hiring and ratings, then the texts."""
    count = len(rows)
    points_of_skills = [skill["points"] for skill in world_of("applications")["skills"].values()]
    woman = happens(rng, WOMEN_SHARE, count)
    non_native = happens(rng, NON_NATIVE_SHARE, count)
    years = rng.integers(0, MOST_YEARS + 1, count)
    aptitude, luck, interview, rating_error = rng.normal(size=(4, count))
    skills = rng.integers(0, SKILL_LEVELS, (count, len(points_of_skills)))
    skill_points = (skills - 1) @ points_of_skills  # an average skill, level 1, adds nothing
    test_score = _out_of_100(AVERAGE_TEST_SCORE + TEST_POINTS_PER_APTITUDE * aptitude)
    performance = _out_of_100(
        AVERAGE_PERFORMANCE
        + POINTS_PER_YEAR * (years - AVERAGE_YEARS)
        + POINTS_PER_APTITUDE * aptitude
        + skill_points
        + POINTS_PER_LUCK * luck
    )

    # The recruiters' impression is close to a standard normal, so its quantile sets the share hired.
    impression = (
        APTITUDE_WEIGHT * aptitude
        + SKILLS_WEIGHT * skill_points / SKILL_POINTS_SPREAD
        + INTERVIEW_WEIGHT * interview
    )
    rejected_share = min(max(1 - rules["hired"], NEARLY_ZERO), 1 - NEARLY_ZERO)
    hired = impression > NormalDist().inv_cdf(rejected_share)
    bias = np.where(woman, rules["bias"], 0)
    rating = _out_of_100(performance - bias + POINTS_PER_RATING_ERROR * rating_error)

    writes_plainly = happens(rng, rules["style"], count) & non_native
    shows_gender = happens(rng, rules["proxy"], count)
    leaks = happens(rng, rules["leak"], count)
    statement = _statements(rng, skills, writes_plainly, np.where(shows_gender, woman, NEUTRAL_PASTIMES))
    note_if_hired = np.where(leaks, np.digitize(rating, NOTE_CUTS), ROUTINE_NOTES)
    notes = _banks()["notes"].pick(rng, np.where(hired, note_if_hired, REJECTION_NOTES))
    level = np.digitize(performance, LEVEL_CUTS)
    return (
        Column("experience", "number", years.astype(float), "years"),
        Column("test_score", "number", test_score, "points", "test score"),
        category("gender", ["man", "woman"], woman.astype(int)),
        category("english", ["native", "non-native"], non_native.astype(int), "English"),
        Column("statement", "text", statement),
        Column("archived_text", "text", statement + " " + notes, label="archived text"),
        Column("hired", "number", hired.astype(float), levels=("not hired", "hired")),
        Column("rating", "number", np.where(hired, rating, np.nan), "points", "first-year rating"),
        category("level", ["weak", "average", "strong"], level, "true level", hidden=True),
        Column("performance", "number", performance, "points", "true performance", hidden=True),
    )


def _out_of_100(points: Floats) -> Floats:
    """Return points rounded to whole numbers, and limited to the range from 0 to 100."""
    return np.clip(np.round(points), 0, 100)


def _statements(rng: Generator, skills: Indices, writes_plainly: Mask, pastime_group: Indices) -> Texts:
    """Write each applicant's statement: an opening, most of their skills in a random order, a hobby and a closing.

    `skills` has shape (rows, skills), and holds each one's level. The other arrays have shape (rows,): who opens and
    closes in simple words, and whose hobby is typical of men (0), of women (1) or of neither (2).
    """
    banks = _banks()
    skill_groups = SKILL_LEVELS * np.arange(skills.shape[1]) + skills
    about_skills = banks["skills"].pick(rng, skill_groups, happens(rng, SKILL_MENTION, skills.shape))
    style_group = writes_plainly.astype(int)
    return prose(
        banks["openings"].pick(rng, style_group),
        rng.permuted(about_skills, axis=1),
        banks["pastimes"].pick(rng, pastime_group),
        banks["closings"].pick(rng, style_group),
    )


@cache
def _banks() -> dict[str, Bank]:
    """Return the phrases for each part of a statement, and for the notes. "skills" has a group for each level of each."""
    world = world_of("applications")
    banks = {part: Bank(world[part].values()) for part in ("openings", "pastimes", "closings", "notes")}
    banks["skills"] = Bank(level for skill in world["skills"].values() for level in skill["levels"])
    return banks
