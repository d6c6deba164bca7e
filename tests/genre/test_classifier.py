"""`UrlClassifier`."""

import random
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicrawl import InputError, UrlClassifier
from topicrawl.urls.genre.features import Features
from topicrawl.urls.genre.tokens import tokens_of

WORDS = {"health": "fever doctor swasthya", "tourism": "hotel paryatan beach", "other": "cricket market chunav"}


def labelled(count, seed=0, noise=0.0):
    chance, labels = random.Random(seed), list(WORDS)
    true = chance.choices(labels, k=count)
    urls = [f"https://example.org/news/{chance.choice(WORDS[label].split())}-{chance.random()}" for label in true]
    return urls, [chance.choice(labels) if chance.random() < noise else label for label in true]


def test_the_papers_example():
    tokens = tokens_of("http://origin-hindi.webdunia.com/tourism.html")
    assert tokens == ["origin", "hindi", "webdunia", "tourism"]
    assert Features([tokens], "4-grams").names()[:5] == ["orig", "rigi", "igin", "ginh", "inhi"]


def test_escapes_and_idn_are_decoded_and_romanised():
    assert tokens_of("http://xn--h2brj9c.in/%E0%A4%AE%E0%A4%82%E0%A4%A6%E0%A4%BF%E0%A4%B0/7") == [
        "bharat",
        "in",
        "mandir",
    ]


@pytest.mark.parametrize(("method", "features"), [("hybrid", None), ("bayes", "words"), ("incremental", "all-grams")])
def test_each_method_learns_explains_and_is_saved(method, features, tmp_path):
    model, (urls, labels) = UrlClassifier(method, features).fit(*labelled(200)), labelled(50, seed=1)
    assert model.predict(urls).tolist() == labels
    assert np.allclose(model.predict_proba(urls).sum(axis=1), 1)
    strongest = model.explain("https://example.org/news/paryatan")[0][0]
    assert strongest in "exampleorgnewsparyatan"
    assert strongest not in "exampleorgnews"
    model.save(tmp_path / "m.npz")
    loaded = UrlClassifier.load(tmp_path / "m.npz")
    assert np.array_equal(loaded.predict_proba(urls), model.predict_proba(urls))
    assert loaded.partial_fit(["a.org/recipe"] * 30, ["food"] * 30).predict(["b.org/recipe"]) == ["food"]


def test_only_the_incremental_method_has_uniform_priors():
    data = ["a.org/x"] * 9 + ["a.org/y"], [0] * 9 + [1]
    assert UrlClassifier("bayes").fit(*data).predict_proba(["zz"])[0] == pytest.approx([0.9, 0.1])
    assert UrlClassifier("incremental").fit(*data).predict_proba(["zz"])[0] == pytest.approx([0.5, 0.5])


def test_probabilities_are_calibrated():
    model = UrlClassifier().fit(*labelled(3000, noise=0.45))
    assert model.predict_proba(labelled(300, seed=1)[0]).max(axis=1).mean() == pytest.approx(0.7, abs=0.04)


@pytest.mark.parametrize("method", ["hybrid", "list"])
def test_no_labelled_urls_are_needed(method):
    model = UrlClassifier(method, words={"tourism": ["पर्यटन", "hotel"]}, topics={"health": "diseases"})
    urls = ["a.in/paryattan/1", "a.in/cheap-hotels", "a.in/heart-disease", "a.in/football"]
    assert model.predict(urls).tolist() == ["tourism", "tourism", "health", "other"]


def test_a_description_reaches_beyond_its_own_words():
    assert UrlClassifier(topics={"health": "diseases"}).predict(["a.in/malaria-infection-symptoms"]) == ["health"]


MODELS = [UrlClassifier(method).fit(*labelled(30)) for method in ("hybrid", "bayes")]


@given(
    st.lists(st.text(st.characters()) | st.sampled_from(["", "//", "http://", "\ud800", "xn--", "a.in/्ं"]), max_size=4)
)
def test_any_string_is_judged_alike_alone_and_in_a_batch(urls):
    for model in MODELS:
        alone = [model.predict_proba([url])[0] for url in urls]
        assert np.allclose(model.predict_proba(urls), np.reshape(alone, (-1, 3)), atol=1e-3)
        assert all(weight > 0 for url in urls for _, weight in model.explain(url))


def test_a_newer_or_damaged_model_is_refused(tmp_path):
    np.savez(tmp_path / "new.npz", topicrawl_url_model=2)
    zipfile.ZipFile(tmp_path / "empty.npz", "w").close()
    for name, message in ("new.npz", "Upgrade"), ("empty.npz", "damaged"), ("none.npz", "Cannot read"):
        with pytest.raises(InputError, match=message):
            UrlClassifier.load(tmp_path / name)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: UrlClassifier().predict(["a.org"]), "no class yet"),
        (lambda: UrlClassifier().fit("a.org", ["x"]), "list of strings"),
        (lambda: UrlClassifier().fit(["a.org"], ["x", "y"]), "one label for each"),
        (lambda: UrlClassifier("svm"), "must be one of"),
    ],
)
def test_misuse_is_named(use, message):
    with pytest.raises(InputError, match=message):
        use()
