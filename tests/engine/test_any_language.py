"""Crawls in which the topic, the pages and the links are in different languages."""

from html import escape

import pytest
from multilingual import BACKUPS, FOOTBALL, ILLNESS
from running import kept, query, rows_of
from web import html

import topicrawl


def publish(site, texts):
    site.update({path: html(path, text=escape(text)) for path, text in texts.items()})
    site["/"] = "".join(f'<a href="{path}">{number}</a> ' for number, path in enumerate(texts))


@pytest.mark.parametrize("topic", ["diseases", "நோய்கள் மற்றும் சிகிச்சை", "болезни и их лечение", "病気と治療"])
def test_a_topic_in_one_language_keeps_its_pages_in_all(site, crawl, out, topic):
    ill = {f"/a-{language}": text for language, text in ILLNESS.items()}
    publish(site, ill | {f"/b-{language}": text for language, text in FOOTBALL.items()})
    crawl(site.url, topic=topic)
    assert kept(out) == sorted(ill)


def test_a_common_word_of_the_topic_keeps_no_page(site, crawl, out):
    recipe = "Receta de tarta de manzana: una taza de harina, un poco de azúcar y el zumo de medio limón de la huerta."
    publish(site, {"/a": BACKUPS["es"], "/b": recipe, "/c": FOOTBALL["es"]})
    crawl(site.url, topic="copias de seguridad")
    assert kept(out) == ["/a"]


@pytest.mark.parametrize("anchor", ["Enfermedades y tratamientos", "நோய் சிகிச்சை", "病気の治療", "질병의 치료"])
def test_a_link_is_understood_in_any_language(site, crawl, anchor):
    others = [(f"/{number}", text) for number, text in enumerate(["Fútbol", "கால்பந்து", "音楽", "여행", "Weather"] * 2)]
    site.update({path: html(path, about="cricket") for path, _ in others})
    site.update({"/": html(0, [*others, ("/99", anchor)], "cricket"), "/99": html(1)})
    crawl(site.url, topic="diseases", max_pages=2)
    assert site.paths == ["/", "/99"]


def test_a_mixed_page_says_so_and_each_chunk_has_its_language(site, crawl, out):
    parts = [("hi", 8), ("en", 4)]
    sections = "".join(f"<h2>{n}</h2><p>{f'{ILLNESS[code]} {FOOTBALL[code]} ' * n}</p>" for code, n in parts)
    site.update({"/": f'<main>{sections}</main><a href="/es">es</a>', "/es": html(1, text=ILLNESS["es"])})
    crawl(site.url)
    with topicrawl.open(out) as corpus:
        assert [row["languages"] for row in rows_of(corpus.export)] == [["hi", "en"], ["es"]]
        assert [row["language"] for row in rows_of(corpus.export, chunk_size=2000)] == ["hi", "en", "es"]
    assert topicrawl.extract(site["/"]).languages == ("hi", "en")


@pytest.mark.parametrize(
    ("words", "language", "marked"),
    [
        ("バックアップの作成", "ja", "バックアップ"),
        ('"バックアップを作成"', "ja", "バックアップ"),
        ("データベース", "ja", "データベース"),
        ("数据库", "zh", "数据库"),
        ("库", "zh", "库"),
        ("สำรองข้อมูล", "th", "สำรองข้อมูล"),
        ("백업", "ko", "백업은"),
        ("서버를", "ko", "서버에서"),
        ("책", "ko", "책이"),
        ("copias de seguridad", "es", "copia"),
    ],
)
def test_search_finds_words_that_no_space_sets_apart(site, crawl, out, words, language, marked):
    publish(site, {f"/{code}": text for code, text in BACKUPS.items()} | {f"/x{c}": FOOTBALL[c] for c in BACKUPS})
    crawl(site.url)
    with topicrawl.open(out) as corpus:
        hit = (hits := corpus.search(words))[0]
    assert not hits.is_by_meaning
    assert hit.url == f"{site.origin}/{language}"
    assert any(marked in hit.snippet[start:end] for start, end in hit.highlights)


@pytest.mark.parametrize("has_vectors", [True, False])
def test_search_by_meaning_crosses_languages_even_where_no_vectors_were_stored(site, crawl, out, has_vectors):
    publish(site, {"/a": ILLNESS["ta"], "/b": FOOTBALL["ta"]})
    crawl(site.url)
    if not has_vectors:
        query(out, "UPDATE pages SET vector = zeroblob(512)")
        (out / "index/current").unlink()
    with topicrawl.open(out) as corpus:
        assert [hit.url for hit in corpus.search("enfermedad infecciosa")] == [f"{site.origin}/a"]
