import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError


def test_the_preset_holds_every_sentence_and_credits_its_source(frame):
    sentences = frame("products")
    assert sentences.polarity.value_counts().to_dict() == {"positive": 2391, "negative": 1359, "": 73}
    assert sentences["product"].nunique() == 14
    assert sentences.sentence.is_unique
    assert sentences.aspects.ne("").all()
    assert "Minqing Hu and Bing Liu" in catalog.card("products").credit


def test_fewer_rows_are_a_sample_of_whole_rows(frame):
    sample = frame("products", 300)
    assert len(sample.drop_duplicates().merge(frame("products"))) == 300
    assert sample["product"].nunique() == 14


def test_more_rows_than_exist_are_refused_with_the_count(frame):
    with pytest.raises(UserError, match="only 3,823 sentences"):
        frame("products", 3824)


def test_real_text_is_harder_than_generated_text(frame):
    train, test = train_test_split(frame("products").query("polarity != ''"), random_state=3)
    model = make_pipeline(TfidfVectorizer(min_df=3), LogisticRegression()).fit(train.sentence, train.polarity)
    assert 0.7 < model.score(test.sentence, test.polarity) < 0.84
