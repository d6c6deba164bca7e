"""Sections, passages, technical words and meaning."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from app import serving
from handbook import page, section
from library import paths
from running import run

import topicrawl
from topicrawl.store.sketches import SCHEMA as SKETCHES
from topicrawl.store.sketches import SketchTable, packed


@pytest.fixture(scope="module")
def manual(original_handbook):
    with topicrawl.open(original_handbook.folder) as corpus:
        yield corpus


def place(found):
    return "/" + found.section_url.split("/", 3)[3]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("max_connections", "/settings#max-connections"),
        ("MAX_CONNECTIONS", "/settings#max-connections"),
        ("max connections", "/settings#max-connections"),
        ("os.path.join", "/paths#os.path.join"),
        ("path.join()", "/paths#os.path.join"),
        ("join", "/paths#os.path.join"),
        ("Flask.json", "/paths#Flask.json"),
        ("flask.json", "/paths#flask.json"),
        ("C++", "/cpp"),
        ("->>", "/json#operators"),
        ("->", "/arrows#arrow"),
        ("--clean", "/dump#options"),
        ("db_dump -j", "/dump#options"),
        ("db_dump", "/dump"),
        ("backups", "/backups"),
        ("how to kill a running query", "/settings#cancel"),
        ("typhoid", "/hi"),
        ("dentist", "/de"),
        ("पानी", "/hi"),
    ],
)
def test_the_section_that_answers_comes_first(manual, query, first):
    assert place(manual.search(query)[0]) == first


def test_an_option_is_no_exclusion_but_a_word_is(manual):
    assert manual.search("db_dump -j").exclusions == ()
    hits = manual.search("db_dump -statistics")
    assert hits.exclusions == ("-statistics",)
    assert "/dump" not in paths(hits)
    assert "/backups" in paths(hits)


def test_a_page_is_one_hit_with_its_further_sections_beneath(manual, original_handbook):
    hit = (hits := manual.search("server"))[0]
    assert paths(hits).count("/settings") == 1
    assert hit.url == f"{original_handbook.origin}/settings"
    assert hit.headings[:2] == ("Settings", "Connection settings")
    assert {"/settings#connections", "/settings#max-connections"} == set(map(place, [hit, *hit.more_sections]))


def test_the_snippet_starts_at_the_definition_and_marks_the_whole_name(manual):
    hit = manual.search("db_dump --jobs")[0]
    assert hit.snippet.startswith("… --jobs=njobs Write several tables")
    assert "--jobs" in [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize("size", [100, 300, 3000])
def test_passages_keep_within_their_size(manual, size):
    found = manual.passages("hotel beach", 10, size=size)
    assert place(found[0]) == "/settings#travel"
    assert size / 3 < sum(len(passage.text) for passage in found) <= size


def test_a_shortened_passage_begins_with_its_sentence(site, crawl, out):
    sentence = (
        "When the rains have gone on for many days and the tanks on the roofs stand open, mosquitoes breed in them, "
        "and the wards of the town fill within a fortnight."
    )
    site["/"] = page("Rains", f"<p>The season is long, and it wears on all who live here. {sentence} Nets help.")
    crawl(site.url)
    with topicrawl.open(out) as corpus:
        (early,) = corpus.passages("mosquitoes", size=120)
        (late,) = corpus.passages("fortnight", size=120)
    assert early.text.startswith("When the rains")
    assert "mosquitoes" in early.text
    assert "fortnight" in late.text


def test_a_passage_is_markdown_and_a_bad_size_is_refused(manual):
    (passage,) = manual.passages("--clean", 1)
    assert "`--clean`" in passage.text
    assert passage.headings == ("db_dump", "Options")
    with pytest.raises(topicrawl.InputError, match="100 characters or more"):
        manual.passages("--clean", size=5)


def test_every_section_of_an_outline_can_be_read_with_its_subsections(manual, original_handbook):
    outline = manual.outline(url := f"{original_handbook.origin}/settings")
    assert [entry.depth for entry in outline] == [0, 1, 2, 2, 1, 1]
    assert all(entry.heading.split()[0] in manual.section(entry.section_url).replace("\\", "") for entry in outline)
    assert "How many helpers" in manual.section(f"{url}#connections")
    assert "signal" not in manual.section(f"{url}#connections")
    with pytest.raises(topicrawl.InputError, match="has no section #nowhere"):
        manual.section(f"{url}#nowhere")


def test_the_commands(handbook, out):
    assert f" 1. db_dump › Options\n    {handbook}/dump#options" in run("search", out, "db_dump", "-j").stdout
    assert "Leaving out pages with: statistics" in run("search", out, "db_dump", "-statistics").stderr
    assert "after:then cannot be read" in run("search", out, "db_dump", "after:then").stderr
    (line,) = run("passages", out, "--clean", "--limit", 1, "--json").stdout.splitlines()
    assert json.loads(line)["section_url"] == f"{handbook}/dump#options"
    assert run("passages", out, "os.path.join").stdout.startswith("## os.path › os.path.join(path, *paths)\n")
    assert run("index", out).stderr == "The index has 10 pages.\n"


def test_the_app_opens_a_page_at_its_section_and_the_api_gives_it(handbook, out):
    with serving(out) as app:
        assert '#at-max-connections">Settings' in app.get("/", q="max_connections").text
        assert f'href="{handbook}/settings#max-connections"' in app.get("/", q="max_connections").text
        assert 'id="at-max-connections"' in app.get("/page", url=f"{handbook}/settings").text
        assert "without statistics" in app.get("/", q="db_dump -statistics").text
        assert "after:then cannot be read" in app.get("/", q="db_dump after:then").text
        address = app.get("/api/passages", q="max_connections", size=200).json["passages"][0]["section_url"]
        assert address in [entry["section_url"] for entry in app.get("/api/outline", url=address).json]
        assert "lets in at once" in app.get("/api/section", section_url=address).json["markdown"]


def test_sections_of_one_name_and_a_definition_with_two_terms_are_each_read_whole(site, crawl, out):
    systems = [("Linux", "Run the package manager as root."), ("Windows", "Open the wizard and press Next.")]
    body = "".join(f"<h2>{name}</h2><p>All about it.<h3>Install</h3><p>{how}" for name, how in systems)
    site["/"] = page("Setup", f"{body}<dl><dt id=read>read -q<dt>read -u n<dd>Takes a line from the terminal.</dl>")
    crawl(site.url)
    with topicrawl.open(out) as corpus:
        assert corpus.section(corpus.search("package manager")[0].section_url).endswith("as root.")
        assert "press Next" in corpus.section(corpus.search("wizard")[0].section_url)
        assert place(corpus.search("terminal")[0]) == "/#read"


def test_passages_tell_how_the_query_was_read_and_take_mere_filters(manual):
    found = manual.passages("archvie -statistics after:then", 10**20)
    assert found.suggestion == "archive -statistics after:then"
    assert found.exclusions == ("-statistics",)
    assert len(found.problems) == 1
    assert [place(passage) for passage in manual.passages("lang:de")] == ["/de"]


def test_a_changed_page_loses_its_old_passages(site, crawl, out):
    site["/"] = page("Animals", section("a", "Wombats", "They dig burrows in the forests of the south and east."))
    crawl(site.url)
    with topicrawl.open(out) as corpus:
        assert corpus.passages("burrows")
        site["/"] = page("Animals", section("b", "Quokkas", "They smile at visitors on an island off the west coast."))
        topicrawl.refresh(out)
        assert corpus.passages("+burrows") == []
        assert [place(passage) for passage in corpus.passages("+quokkas")] == ["/#b"]


def test_a_scan_of_signs_finds_the_near_vectors_also_after_compacting():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(2000, 256)).astype(np.float32)
    with closing(sqlite3.connect(":memory:")) as db:
        table = SketchTable(db.executescript(SKETCHES).connection, "test")
        table.add({key: packed(-vector) for key, vector in enumerate(vectors)})
        table.add({key: packed(vector) for key, vector in enumerate(vectors)})
        table.compact(1000, lambda: range(1000))
        sketches = table.load()
    assert len(sketches.keys) == 1000
    assert [sketches.nearest(vector + chance.normal(size=256), 5)[0] for vector in vectors[:50]] == [*range(50)]
