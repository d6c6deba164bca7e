"""Meaning, common words, keywords and identification across languages."""

import subprocess
import sys

import pytest
from multilingual import BACKUPS, FOOTBALL, ILLNESS

from topicrawl.focus.features import name_features, page_features
from topicrawl.text import glossary
from topicrawl.text.common_words import is_telling, telling_words
from topicrawl.text.identification import all_languages, identify_language, language_of_part
from topicrawl.text.keywords import keywords_of
from topicrawl.text.words import words


@pytest.mark.parametrize("language", ILLNESS)
def test_a_text_is_nearest_to_its_translations(language):
    vector = page_features("", ILLNESS[language], language).vector
    for other in ILLNESS:
        same, different = (page_features("", texts[other], other).vector for texts in (ILLNESS, FOOTBALL))
        assert vector @ same > vector @ different + 0.3


@pytest.mark.parametrize(
    ("word", "meaning"),
    [("seguridad", "security"), ("நோய்", "disease"), ("백업", "backup"), ("铁路", "railway"), ("звёзды", "stars")],
)
def test_a_word_has_its_english_meaning(word, meaning):
    assert meaning in dict(glossary.glosses_of(word)[:3])


@pytest.mark.parametrize(
    ("description", "telling"),
    [
        ("copias de seguridad", "copias seguridad"),
        ("réécriture des URL et les redirections", "réécriture url redirections"),
        ("Sicherheit für die Netzwerke", "sicherheit netzwerke"),
        ("разметка диска на разделы", "разметка диска разделы"),
        ("データのバックアップと復元", "データ バックアップ 復元"),
        ("AI and OS design in the war", "ai os design war"),
    ],
)
def test_common_words_are_no_part_of_a_topic(description, telling):
    assert telling_words(description) == telling.split()


def test_a_short_word_is_common_only_in_its_own_language():
    assert not is_telling("war", "de")
    assert is_telling("war", "en")
    assert not is_telling("os", "pt")
    assert is_telling("os", "ru")


@pytest.mark.parametrize("text", ["systemd timers", "postgresql", "pterosaur", "asyncio", "VPN", "Kigali airport"])
def test_names_and_rare_words_are_not_taken_for_another_language(text):
    assert glossary.language_of_words(words(text)) == "en"


def test_a_romanised_url_has_its_meaning():
    name = name_features("", "http://example.org/bimari", may_be_romanised=True)
    assert max(name.english, key=name.english.get) in ("disease", "illness")


@pytest.mark.parametrize(("language", "first"), [("ja", "バックアップ"), ("zh", "备份"), ("ko", "백업")])
def test_keywords_are_whole_words(language, first):
    found = keywords_of("", BACKUPS[language], language)
    assert first in found[:2]
    assert not {"を", "して", "ます", "的", "可以", "백업은", "백업을"} & set(found)


@pytest.mark.parametrize("language", ILLNESS)
def test_a_language_is_identified(language):
    text = f"{ILLNESS[language]} {FOOTBALL[language]}\x01\n"
    assert identify_language(text) == language
    assert all_languages(text * 20, language) == (language,)


def test_too_little_text_has_no_language():
    assert identify_language("Hello") is None
    assert identify_language("12 345 678 " * 20) is None


def test_code_does_not_outweigh_prose():
    code = "server_name example_host; listen_port 8080; root /var/www/html; index index.html;\n" * 30
    assert identify_language(f"{ILLNESS['es']} {FOOTBALL['es']} {BACKUPS['es']}\n{code}") == "es"
    assert language_of_part(f"```\n{ILLNESS['en']}\n```", "es") == "es"


def test_english_needs_neither_the_table_nor_the_identifiers_model():
    program = f"""
import sys, topicrawl
from topicrawl.focus.features import features_of
from topicrawl.text import glossary
features_of("http://example.org/", topicrawl.extract("<p>{ILLNESS["en"]}"))
print(glossary._table.cache_info().currsize, *sorted({{"py3langid", "icu4py", "stopwordsiso"}} & sys.modules.keys()))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "0\n"


def test_the_table_is_small_and_credited():
    assert sum(path.stat().st_size for path in glossary.FOLDER.iterdir()) < 25e6
    assert "LaBSE" in (glossary.FOLDER / "NOTICE").read_text(encoding="utf-8")
