"""The cache for words."""

from topicrawl.models.memo import memoised, memoised_by


def test_it_works_each_result_out_once_until_it_is_full():
    asked = []
    upper = memoised(2)(lambda word: asked.append(word) or word.upper())
    assert list(map(upper, "abab")) == list("ABAB")
    assert asked == list("ab")
    assert list(map(upper, "ca")) == list("CA")
    assert asked == list("abca")


def test_each_language_has_its_own_results():
    tagged_in = memoised_by(lambda word, language: f"{language}:{word}", 10)
    assert [tagged_in(language)("was") for language in ("en", "de", "en")] == ["en:was", "de:was", "en:was"]
