import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cycleswap_gui.panel import Bars, Claim, Grid, Plot
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import evidence, explore
from cycleswap_gui.workspace import replace_at
from cycleswap_gui.workspace.explore import Aspect, Contrast, Explore, ExploreSelection, Measure

TEXTS = [
    "",
    "the",
    "!!",
    "Good wifi.",
    "Bad bed. Cold shower!",
    "房间很干净，位置好",
    "<b>view</b> & (rust",
    "good good bed",
]
COLUMNS = ["", "gone", "g", "n", "d"]
names = st.sampled_from(COLUMNS)
optional = st.sampled_from([*COLUMNS, None])
values = st.sampled_from(["", "a", "b", "1"])
phrases = st.sampled_from(["", "good", "(", "位置", "bed, wifi", "x" * 2001])
EXPLORES = st.builds(
    Explore,
    stop_words=st.booleans(),
    stem=st.booleans(),
    pairs=st.booleans(),
    min_df=st.sampled_from([1, 3, 0.1, 500]),
    of_class=values,
    contrast=st.builds(
        Contrast, names, values, values, st.just(0.05), st.sampled_from(["log-odds", "tfidf", "frequency"])
    ),
    topics=st.sampled_from([2, 3, 8]),
    aspects=st.none() | st.lists(st.builds(Aspect, values, phrases), max_size=3).map(tuple),
    aspects_by=names,
    measure=st.builds(
        Measure,
        cut=st.sampled_from([None, 1.0, 99.0]),
        labelled=st.sampled_from([1, 10, 100]),
        group=names,
        members=st.lists(values, max_size=2).map(tuple),
        cluster=optional,
        time=optional,
        period=st.sampled_from(["auto", "year", "day"]),
        outside=optional,
        series=st.sampled_from(["", "", "2020, 1\n2021, 2\n2031, 7", "oil"]),
    ),
)
LOOKS = st.builds(
    ExploreSelection,
    phrases,
    st.booleans(),
    st.integers(-1, 9),
    st.integers(-1, 9),
    st.sampled_from(["", "time"]),
)


@pytest.mark.slow
@settings(max_examples=120)
@given(st.data(), EXPLORES, LOOKS)
def test_any_table_with_any_settings_gives_a_result_or_a_reason(own, data, chosen, look):
    count, rng = data.draw(st.sampled_from([20, 60])), data.draw(st.randoms(use_true_random=True))

    def cells(*pool):
        return rng.choices(data.draw(st.lists(st.sampled_from(pool), min_size=1, max_size=6)), k=count)

    w = own(
        ["word", *cells(*TEXTS)[1:]],
        [0, 0, 1, 1, *[rng.choice([0, 1, 1, 2]) for _ in range(count - 7)], 2, 2, 0],
        data.draw(st.sampled_from(["number", "classes"])),
        g=("category", cells("", "a", "b", "a;b", ";", "c")),
        n=("number", cells("", 0, 1, 2.5, -1e9, 2020)),
        d=("date", cells("", "2020-01-01", "2020-01-09", "2021-06-01", "2031-02-03")),
    )
    w = replace_at(replace_at(w, "explore", chosen), "looking.explore", look)
    for study in (explore.words.study, explore.topics.study, explore.aspects.study, explore.measure.study):
        panel = study(w, silent)
        assert isinstance(panel.headline, Claim) and (panel.figures or panel.warning)
        said, proofs = [panel.headline, panel.note, panel.warning], [panel.texts]
        for figure in (figure for row in panel.figures for figure in row):
            said.append(figure.title)
            if isinstance(figure, Bars):
                said += [bar.text for bar in figure.bars]
                assert all(bar.evidence or bar.key is not None for bar in figure.bars)
            elif isinstance(figure, Grid):
                said += [cell for row in figure.rows for cell in row]
                proofs += figure.evidence[:1]
            elif isinstance(figure, Plot):
                assert all(len(s.evidence) == len(s.x) for s in figure.series if s.style == "points")
        assert not re.search(r"\b(nan|inf|None)\b", " ".join(said))
        assert all(evidence.texts(w, proof, silent).headline for proof in proofs if proof)


@given(EXPLORES)
def test_settings_survive_saving(chosen):
    assert msgspec.json.decode(msgspec.json.encode(chosen), type=Explore) == chosen
