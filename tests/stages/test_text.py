import pytest

from topicrawl.text.identification import identify_language
from topicrawl.text.romanisation import loose_key, romanise
from topicrawl.text.words import stem, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's IPv6, STRAßE!", ["it", "s", "ipv6", "strasse"]),
        ("स्वास्थ्य और बीमारियाँ।", ["स्वास्थ्य", "और", "बीमारियां"]),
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


@pytest.mark.parametrize(
    ("one", "other"),
    [("ख़तरा", "खतरा"), ("\u0959तरा", "खतरा"), ("गाँव", "गांव"), ("हिन्दी", "हिंदी"), ("क्\u200dष", "क्ष"), ("२०२४", "2024")],
)
def test_spellings_of_a_word_are_one_word(one, other):
    assert words(one) == words(other) == [other]


def test_stems_go_by_the_language_where_it_has_the_script():
    assert stem("krankheiten", "de") == stem("krankheit", "de") != stem("krankheiten")
    assert stem("networks", "hi") == "network"
    assert stem("రోగాలు", "te") == "రోగాలు"


def test_a_thai_word_is_found_in_a_sentence():
    assert set(words("สุขภาพ")) <= set(words("การดูแลสุขภาพของเด็ก"))


def test_romanisation():
    assert romanise("पर्यटन स्वास्थ्य मंदिर, தமிழ் and 5") == "paryatan swasthya mandir, tamil and 5"


@pytest.mark.parametrize(
    "spellings", ["स्वास्थ्य swasthya svaasthy swasthaya", "मौसम mausam mosam", "बीमारी beemaari bimari"]
)
def test_spellings_meet_under_the_loose_key(spellings):
    assert len(set(map(loose_key, spellings.split()))) == 1
    assert loose_key(spellings.split()[0]) != loose_key("mandir")
