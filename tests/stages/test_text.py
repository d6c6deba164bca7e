import pytest

from topicrawl.text.romanisation import loose_key, romanise
from topicrawl.text.words import paired_words, stem, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's IPv6, STRAßE!", ["it", "s", "ipv6", "strasse"]),
        ("स्वास्थ्य और बीमारियाँ।", ["स्वास्थ्य", "और", "बीमारियां"]),
        ("தமிழ் நாடு", ["தமிழ்", "நாடு"]),
        ("东京天气预报", ["东京", "天气", "预报"]),
        ("バックアップを作成", ["バックアップ", "を", "作成"]),
        ("DNS를 설정", ["dns", "를", "설정"]),
        ("net\u00adwork", ["network"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(("one", "other"), [("networking", "networks"), ("बीमारी", "बीमारियों")])
def test_stems(one, other):
    assert stem(one) == stem(other)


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


@pytest.mark.parametrize(("word", "sentence"), [("สุขภาพ", "การดูแลสุขภาพของเด็ก"), ("สำรอง", "การสำรองข้อมูล")])
def test_a_thai_word_is_found_in_a_sentence(word, sentence):
    (found,) = words(word)
    assert found in words(sentence)


def test_what_is_stored_rests_on_pairs_of_characters():
    assert paired_words("东京天气 DNS를") == ["东京", "京天", "天气", "dns를"]


@pytest.mark.parametrize(
    "forms",
    [
        "백업 백업을 백업이 백업은 백업에서는 백업으로 백업들의 백업합니다",
        "서버 서버가 서버를 서버와 서버로 서버에도",
        "고양이 고양이가 고양이를",
        "파일 파일로 파일과",
        "책 책을 책에서",
    ],
)
def test_a_korean_noun_keeps_its_stem_with_particles(forms):
    assert len(set(map(stem, forms.split()))) == 1


@pytest.mark.parametrize("noun", ["마을", "온도", "회의", "결과", "국가", "도로"])
def test_a_korean_noun_that_only_seems_to_have_a_particle_stays_whole(noun):
    assert stem(noun) == noun


def test_romanisation():
    assert romanise("पर्यटन स्वास्थ्य मंदिर, தமிழ் and 5") == "paryatan swasthya mandir, tamil and 5"


@pytest.mark.parametrize(
    "spellings", ["स्वास्थ्य swasthya svaasthy swasthaya", "मौसम mausam mosam", "बीमारी beemaari bimari"]
)
def test_spellings_meet_under_the_loose_key(spellings):
    assert len(set(map(loose_key, spellings.split()))) == 1
    assert loose_key(spellings.split()[0]) != loose_key("mandir")
