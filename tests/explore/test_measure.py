import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.explore.groups import membership
from cycleswap_gui.engine.explore.measurement import group_effects, labelled_sample
from cycleswap_gui.engine.explore.periods import periods_of, typed_series
from cycleswap_gui.engine.explore.regression import Design, slope_over_time
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Plot
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import explore
from cycleswap_gui.studies.explore import measuring
from cycleswap_gui.studies.explore.shared import Choices
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.explore import Measure


def effects(w):
    found = measuring.measured(w, silent, Choices())
    design = measuring.grouped(w, measuring.periods(w, silent, Choices()), silent, Choices()).design
    return group_effects(design, found.label, found.predicted, w.explore.measure.labelled / 100, 3, silent)


def bars(panel):
    return {
        "Sample" if bar.label.id.endswith("labelled") else bar.label.partition(":")[0]: bar.value
        for bar in panel.figures[0][0].bars
    }


def dated(dates, wanted="auto"):
    return periods_of(Column("date", "date", np.array(dates, "datetime64[s]")), np.arange(len(dates)), wanted)


@pytest.mark.parametrize("balanced", [False, True])
def test_cross_fitting_is_cross_val_predict_on_the_text_alone(built_in, frame, balanced):
    w = replace_at(built_in("wire", 3000), "explore.measure.balanced", balanced)
    stories = frame(w)
    model = make_pipeline(
        TfidfVectorizer(min_df=3), LogisticRegression(class_weight="balanced" if balanced else None)
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    expected = cross_val_predict(model, stories.story, stories.strike, cv=folds)
    assert expected.any()
    np.testing.assert_array_equal(measuring.measured(w, silent, Choices()).predicted, expected)


@pytest.mark.parametrize("by_place", [False, True])
def test_the_regression_is_statsmodels_on_a_row_per_place(built_in, frame, by_place):
    w = built_in("wire", 4000)
    lines = frame(w).assign(predicted=measuring.measured(w, silent, Choices()).predicted)
    known = labelled_sample(np.arange(4000), 4000, 0.5, 3)
    lines = lines.assign(
        row=lines.index, mended=lines.predicted + known / 0.5 * (lines.strike - lines.predicted)
    )
    lines = lines.assign(place=lines.places.str.split(";"), year=lines.date.dt.year).explode(
        "place", ignore_index=True
    )
    if by_place:
        members = tuple(lines.place.unique()[:9])
        w, lines = (
            replace_at(w, "explore.measure", Measure(group="places", members=members)),
            lines.assign(region=1 * lines.place.isin(members)),
        )
    found = effects(replace_at(w, "explore.measure.labelled", 50))
    both = np.column_stack([lines.place.factorize()[0], lines.row])
    for outcome, estimate in (
        ("strike", found.label),
        ("predicted", found.predicted),
        ("mended", found.from_sample),
    ):
        model = smf.ols(f"{outcome} ~ region + C(year)", lines)
        fits = [
            model.fit(cov_type="cluster", cov_kwds={"groups": by}, use_t=True) for by in (both, lines.row)
        ]
        with np.errstate(invalid="ignore"):  # a year's two-way variance can be negative
            fit = max([*fits, model.fit()], key=lambda each: each.conf_int().loc["region", 1])
        assert (estimate.value, estimate.error) == pytest.approx((fit.params["region"], fit.bse["region"]))
        assert estimate.value + estimate.margin == pytest.approx(fit.conf_int().loc["region", 1], rel=1e-3)
    for errors, part in zip(
        found.errors, (lines, lines[lines.region == 1], lines[lines.region == 0]), strict=True
    ):
        p0, hits = part.groupby("strike").predicted.mean()
        assert (errors.p0, errors.p1) == pytest.approx((p0, 1 - hits))
    assert found.corrected.value == pytest.approx(found.predicted.value / found.errors[0].factor)


def test_one_place_against_the_rest_never_gets_a_falsely_narrow_interval(built_in):
    w = replace_at(built_in("wire", 4000), "explore.measure.group", "places")
    assert effects(w).label.margin >= effects(replace_at(w, "explore.measure.cluster", None)).label.margin
    assert "few clusters" in explore.measure.study(w, silent).note


@pytest.mark.slow
def test_over_many_seeds_the_correction_recovers_the_effect_unless_errors_differ(built_in):
    equal = [explore.measure.study(built_in("wire", 6000, seed, effect=0.08), silent) for seed in range(16)]
    means = pd.DataFrame(map(bars, equal)).mean()
    assert means["True effect"] == 8
    assert means["Prediction"] < 6.5
    assert means["Corrected"] == pytest.approx(8, abs=0.6)
    assert sum(bool(panel.warning) for panel in equal) <= len(equal) / 4

    unequal = [
        explore.measure.study(built_in("wire", 6000, seed, effect=0.08, guarded=0.5), silent)
        for seed in range(8)
    ]
    assert pd.DataFrame(map(bars, unequal)).mean()["Corrected"] < 6
    sampled = [panel.figures[0][0].bars[-1] for panel in unequal]
    assert sum(abs(bar.value - 8) < bar.margin < 6 for bar in sampled) >= 7
    assert all("Corrected, it" not in p.headline and "false negative rate is" in p.warning for p in unequal)


def test_the_true_effect_follows_the_label_and_the_group(built_in):
    w = built_in("wire", 3000)
    inland = replace_at(w, "explore.measure.members", ("inland",))
    flips = [
        w,
        inland,
        replace_at(w, "explore.of_class", "other"),
        replace_at(inland, "explore.of_class", "other"),
    ]
    assert [bars(explore.measure.study(each, silent))["True effect"] for each in flips] == [4, -4, -4, 4]
    assert "True effect" not in bars(
        explore.measure.study(replace_at(w, "explore.measure.group", "places"), silent)
    )


def test_a_classifier_that_knows_nothing_is_not_corrected(own):
    w = own(
        ["same old words"] * 100,
        [n % 10 == 0 for n in range(100)],
        "classes",
        g=("category", "aab" * 33 + "b"),
    )
    panel = explore.measure.study(w, silent)
    assert "too many errors" in panel.warning and not panel.headline.effect
    assert "Corrected" not in bars(panel)


def test_the_lecture_shows_no_effect_that_a_share_cannot_have():
    shown = bars(explore.measure.study(catalog.lecture(), silent))
    assert "Corrected" not in shown and max(map(abs, shown.values())) < 100


def test_with_every_row_labelled_the_sample_gives_the_labels_effect(built_in):
    found = effects(replace_at(built_in("wire", 3000), "explore.measure.labelled", 100))
    assert found.from_sample == found.label and found.label.clear


def test_a_slopes_interval_covers_those_of_the_levels_and_of_the_changes():
    x, noise = np.random.default_rng(0).normal(size=(2, 30)).cumsum(axis=1)
    levels = pd.DataFrame({"x": x, "y": 2 * x + noise})
    found = slope_over_time(levels.y.to_numpy(), x)
    fits = [
        smf.ols("y ~ x", each).fit(cov_type=kind, use_t=True)
        for each in (levels, levels.diff())
        for kind in ("nonrobust", "HC3")
    ]
    assert abs(found.value - 2) < found.margin and found.value == pytest.approx(fits[0].params["x"])
    assert found.margin == pytest.approx(
        max((fit.conf_int().loc["x"] - found.value).abs().max() for fit in fits)
    )
    assert np.isnan(slope_over_time(levels.y.to_numpy(), np.arange(30.0)).margin)
    for step in range(1, 30):  # one change alone cannot give an interval
        assert np.isnan(slope_over_time(levels.y.to_numpy(), 1.0 * (np.arange(30) < step)).margin)


def test_a_table_with_no_groups_or_dates_says_so_and_offers_the_wire(own):
    panel = explore.measure.study(own(["good one", "bad one"] * 20, [1, 0] * 20), silent)
    assert panel.offer == "wire" and "groups or of dates" in panel.warning
    assert bars(panel) == {"Label": 50, "Prediction": 50}


def test_shares_moving_average_and_slope_are_those_of_pandas_and_statsmodels(built_in, frame):
    w = replace_at(built_in("wire", 12000), "looking.explore.page", "time")
    stories = frame(w)
    years = stories.groupby(stories.date.dt.year)
    panel = explore.measure.study(w, silent)
    label, _, average, _ = panel.figures[0][0].series
    assert label.y == pytest.approx(100 * years.strike.mean().to_numpy())
    assert [len(each.rows) for each in label.evidence] == years.strike.sum().tolist()
    sums = years.strike.agg(["sum", "size"]).rolling(5, center=True, min_periods=1).sum()
    assert average.y == pytest.approx(100 * (sums["sum"] / sums["size"]).to_numpy())
    means = years[["strike", "inflation"]].mean()
    slope = 100 * smf.ols("strike ~ inflation", means).fit().params["inflation"]
    assert f"{slope:.2f} percentage points higher" in panel.headline

    typed = "\n".join(f"{year}, {value}" for year, value in means.inflation.items())
    assert (
        f"{slope:.2f} percentage points higher"
        in explore.measure.study(replace_at(w, "explore.measure.series", typed), silent).headline
    )


@pytest.mark.parametrize(
    ("last", "unit"),
    [("2019-01-01", "year"), ("1993-01-01", "month"), ("1990-06-01", "week"), ("1990-01-20", "day")],
)
def test_periods_suit_the_span(last, unit):
    assert dated(["1990-01-02", last]).unit == unit


@given(st.lists(st.dates(), min_size=1, max_size=20))
def test_a_week_starts_on_the_monday_before(dates):
    weeks = dated(dates, "week")
    for date, index in zip(dates, weeks.of_row, strict=True):
        assert weeks.name(weeks.present[index]) == str(np.datetime64(date) - date.weekday())


def test_a_typed_series_covers_each_period_that_it_overlaps():
    months = dated(["1990-01-05", "1990-12-31", "1991-01-01", "1992-03-03"], "month")
    np.testing.assert_array_equal(
        typed_series("1990 2\n\n1991-01-02;1\n1991-01-09\t-4.5", months), [2, 2, -1.75, np.nan]
    )
    for line in ("1990-13, 1", "1990, 2,5", "oil"):
        with pytest.raises(UserError, match="Line 2"):
            typed_series(f"1990, 1\n{line}", months)


@given(st.lists(st.lists(st.sampled_from(["uk", " uk", "usa", "", "peru "]), max_size=4), min_size=1))
def test_each_listed_place_is_one_line(cells):
    places = membership(Column("places", "category", strings([";".join(cell) for cell in cells])), silent)
    design = Design.of(places, (), places, np.zeros(len(cells), int))
    lines = sorted((row, places.names[code]) for row, code in zip(design.rows, design.clusters, strict=True))
    assert lines == sorted({(row, name.strip()) for row, cell in enumerate(cells) for name in cell if name})


def test_one_date_is_no_time_series(own, rng):
    words = rng.choice(["good", "bad", "plain", "small"], (200, 3))
    texts, y = list(map(" ".join, words)), (words == "good").sum(1) + rng.normal(0, 0.1, 200)
    for days, figure in ((["2020-12-23"] * 200, Bars), (["2020-12-23", "2021-12-23"] * 100, Plot)):
        panel = explore.measure.study(own(texts, y, day=("date", days)), silent)
        assert isinstance(panel.figures[0][0], figure)
