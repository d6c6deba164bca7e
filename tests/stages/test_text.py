import pytest

from topicrawl.text.identification import identify_language
from topicrawl.text.words import stem, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's IPv6, STRAßE!", ["it", "s", "ipv6", "strasse"]),
        ("स्वास्थ्य और बीमारियाँ।", ["स्वास्थ्य", "और", "बीमारियाँ"]),
        ("தமிழ் நாடு", ["தமிழ்", "நாடு"]),
        ("东京天气", ["东京", "京天", "天气"]),
        ("net\u00adwork", ["network"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(("one", "other"), [("networking", "networks"), ("बीमारी", "बीमारियों")])
def test_stems(one, other):
    assert stem(one) == stem(other)


def test_languages():
    assert identify_language("बरसात के मौसम में मच्छरों से फैलने वाली बीमारियाँ बढ़ जाती हैं।\x01") == "hi"
    assert identify_language("Hello") is None
