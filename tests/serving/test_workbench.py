"""Reviewing, teaching, exporting and reading in the app, as a program and a browser without script do it."""

import io
import json
import re
import zipfile
from contextlib import suppress
from html import unescape
from pathlib import Path

import pyarrow.parquet
import pytest
from app import serving
from handbook import page
from running import kept, rows_of, wait_until
from shop import open_shop
from web import html, prose

import topicrawl
from topicrawl.corpus.downloads import Download, Selection
from topicrawl.corpus.record_tables import selected
from topicrawl.hosting.hosted import Hosted
from topicrawl.hosting.restarts import set_aside, swap
from topicrawl.hosting.tasks import apply_settings
from topicrawl.store.folder import Folder
from topicrawl.web.maths import drawn

FORMATS = ("jsonl", "csv", "parquet", "markdown")
SECTIONS = {"health/": "health", "sport/": "cricket", "docs/trip-": "travel"}


@pytest.fixture
def sections(site, crawl):
    site.update(
        {f"/{start}{n}": html(f"{start}{n}", about=about) for start, about in SECTIONS.items() for n in range(4)}
    )
    site["/"] = html("front", list(site))
    crawl(site.url, topic="diseases and medicine")
    return site


def test_the_map_counts_each_section_and_one_is_marked_with_a_click(sections, out):
    with serving(out) as app:
        found = app.get("/api/map", prefix=sections.url).json
        counts = {one["prefix"].removeprefix(sections.url): (one["kept"], one["left_out"]) for one in found["sections"]}
        assert counts == {"health/": (4, 0), "sport/": (0, 4), "docs/trip-": (0, 4)}
        assert found["section"]["kept"] == len(kept(out))
        assert f'value="{sections.url}sport/*"' in app.get("/map").text
        cookie = app.submit("/marks", url=f"{sections.url}sport/*", on_topic="true").headers["Set-Cookie"]
        notice = app.get("/map", {"Cookie": cookie.partition(";")[0]}).text
        came_in, since = re.search(r"came in: (\d+)\..*since=(\d+)", notice).groups()
        assert app.get("/api/changes", since=since).json["counts"]["added"] == int(came_in) >= 4
        assert "You marked its section on topic" in app.get("/page", url=f"{sections.url}sport/1").text
        assert app.get("/api/lessons").json["marks"] == [{"url": f"{sections.url}sport/*", "on_topic": True}]
        app.submit("/marks", url=f"{sections.url}sport/*")
        assert app.get("/api/map", prefix=sections.url).json == found


def test_a_large_crawls_map_is_made_in_the_background(sections, out, monkeypatch):
    monkeypatch.setattr("topicrawl.hosting.summaries._FEW_URLS", 0)
    with serving(out) as app:
        wait_until(lambda: "Counting" not in app.get("/map").text)
        topicrawl.mark(out, on_topic=f"{sections.url}sport/*")
        wait_until(lambda: f"{len(kept(out))} kept" in app.get("/map").text)


@pytest.mark.parametrize("threshold", [0.0, 0.999])
def test_the_preview_of_another_strictness_is_what_applying_it_does(sections, out, threshold):
    before = set(kept(out))
    with serving(out) as app:
        preview = app.get("/api/strictness", min_relevance=threshold).json
        assert set(kept(out)) == before
    topicrawl.rejudge(out, min_relevance=threshold)
    after = set(kept(out))
    assert after != before
    assert (preview["entering"], preview["leaving"]) == (len(after - before), len(before - after))


@pytest.mark.slow
def test_settings_are_changed_and_cleared_and_the_crawl_goes_on_by_them(site, new_site, crawl, out):
    site.update({"/flu": html("flu"), "/test": html("test", about="cricket"), "/later": html(2, about="cricket")})
    site["/"] = html("front", list(site), "travel")
    crawl(site.url, topic="diseases", not_topic="travel", exclude="later")
    with serving(out) as app:
        assert "regular expression" in app.post("/api/settings", exclude=["re:("]).json["error"]
        assert "no page to start from" in app.post("/api/settings", urls=[]).json["error"]
        assert app.post("/api/settings", topic=["diseases"]).json["message"] == "Nothing was changed."
        app.submit("/settings", topic="cricket", not_topic="", exclude="", urls=site.url, max_pages=7)
        assert app.wait_for_job() is None
        assert kept(out) == ["/test"]
        shown = app.get("/api/settings").json
        assert [shown[name] for name in ("topic", "not_topic", "exclude", "max_pages")] == [["cricket"], [], [], 7]
        app.post("/api/crawl/start")
        assert app.wait_for_job() is None
        assert kept(out) == ["/later", "/test"]


@pytest.mark.slow
def test_a_refresh_shows_what_changed_and_a_new_start_can_be_undone(site, crawl, out):
    crawl(site.star(2).url, sitemaps=False, headers="Accept-Language: hi")
    site["/1"] = html("another text")
    with serving(out) as app:
        app.post("/api/crawl/refresh")
        assert app.wait_for_job() is None
        assert [(row["kind"], row["url"]) for row in app.get("/api/changes").json["pages"]] == [
            ("changed", f"{site.url}1")
        ]
        site.star(1)
        settings = app.get("/api/settings").json
        assert "Are you sure?" in app.submit("/crawl/restart").text
        app.submit("/crawl/restart", confirmed="yes")
        assert app.wait_for_job() is None
        assert app.get("/api/search", q="*").json["total"] == 2
        assert app.get("/api/settings").json == settings
        app.post("/api/crawl/earlier")
        assert app.get("/api/search", q="*").json["total"] == 3
    assert topicrawl.open(out).check() == topicrawl.open(out / "earlier").check() == []


def test_setting_aside_spares_the_users_files_and_a_good_crawl_and_outlasts_a_kill(
    library, site, crawl, out, monkeypatch
):
    folder, good = Folder(out), kept(out)
    (out / "earlier").mkdir()
    (out / "earlier/notes.txt").write_text("mine")
    set_aside(folder, is_empty=False)
    with pytest.raises(topicrawl.CrawlError):
        crawl(site.url)
    set_aside(folder, is_empty=True)
    crawl(site.star(0).url)
    renamed, rename = [], Path.rename

    def dying(path, to):
        renamed.append(rename(path, to))
        if len(renamed) % 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", dying)
        with suppress(KeyboardInterrupt):
            swap(folder)
        while (out / "moves.json").exists():
            with suppress(KeyboardInterrupt):
                Hosted(out).close()
    assert len(renamed) > 6
    assert kept(out) == good
    assert kept(out / "earlier") == ["/"]
    assert (out / "earlier/notes.txt").read_text() == "mine"


def test_with_its_topic_taken_away_a_crawl_keeps_every_page(sections, out):
    topicrawl.mark(out, off_topic=f"{sections.url}health/1")
    apply_settings(Folder(out), {"topics": []})
    assert len(kept(out)) == 13
    apply_settings(Folder(out), {"topics": ["cricket"]})
    assert kept(out) == [f"/sport/{n}" for n in range(4)]


@pytest.mark.slow
def test_a_folder_of_crawls_lists_them_and_starts_new_ones(library, site, out):
    with serving(out.parent) as app:
        assert app.get("/").headers["Location"] == "/crawls"
        assert "/c/" in app.get("/api/search", q="a").json["error"]
        started = app.submit("/crawls/start", urls=site.star(1).url, name="../मेरा Crawl", delay=0)
        base = started.headers["Location"].removesuffix("/crawl")
        assert app.wait_for_job(base) is None
        assert [(row["name"], row["path"]) for row in app.get("/api/crawls").json] == [
            ("crawl", "/c/crawl"),
            ("मेरा-crawl", base),
        ]
        assert app.get(f"{base}/api/search", q="*").json["total"] == 2
        for path in "/", "/crawl", "/map", "/records", "/export", "/teach/lessons":
            addresses = re.findall(r'(?:href|action)="(/[^"?#]*)', app.get(f"/c/crawl{path}", q="dengue").text)
            assert {one for one in addresses if not one.startswith(("/c/crawl/", "/static/"))} == {
                "/",
                "/crawls",
                "/prefer",
                "/api",
            }
        assert app.get("/c/%2E%2E/api/search", q="a").status == 404


@pytest.mark.slow
def test_a_dropped_page_is_shown_and_taken_back(site, crawl, out):
    site["/"] = html("front", ["/a", "/b"])
    site.update({"/a": html(1, text=prose(1, length=600)), "/b": html(1, text=f"{prose(1, length=600)} Hello.")})
    crawl(site.url)
    with serving(out) as app:
        (group,) = app.get("/api/dropped").json
        assert group["examples"][0]["url"] in app.get("/dropped").text
        app.submit("/restorations", site=group["site"], cause=group["cause"])
        assert app.wait_for_job() is None
        assert kept(out) == ["/", "/a", "/b"]
        assert "Let it guess again" in app.get("/teach/lessons").text


@pytest.mark.parametrize(
    "options", [{}, {"chunk_size": 300}, {"include_off_topic": True}, {"licenses": "any"}, {"since": 0}]
)
def test_a_download_has_what_an_export_has_in_every_format(library, out, tmp_path, options):
    corpus = topicrawl.open(out)
    rows = rows_of(corpus.export, **options)
    corpus.export(tmp_path / "pages.csv", **options)
    corpus.export(tmp_path / "files", "markdown", **options)
    with serving(out) as app:
        body = {format: app.get("/api/export", format=format, ticket=format, **options).body for format in FORMATS}
        progress = app.get("/api/export/progress", ticket="csv").json
    assert [json.loads(line) for line in body["jsonl"].splitlines()] == rows
    assert body["csv"] == (tmp_path / "pages.csv").read_bytes()
    assert pyarrow.parquet.read_table(io.BytesIO(body["parquet"]))["url"].to_pylist() == [row["url"] for row in rows]
    with zipfile.ZipFile(io.BytesIO(body["markdown"])) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files == {path.name: path.read_bytes() for path in (tmp_path / "files").iterdir()}
    assert progress["is_whole"]
    assert progress["pages"] == len({row["url"] for row in rows})


def test_a_download_that_fails_or_is_left_does_not_pass_for_whole(library, out, monkeypatch):
    selection = Selection("jsonl", None, False, [], False, False, None)
    blocks = (left := Download(Folder(out), selection)).blocks()
    next(blocks)
    blocks.close()
    assert left.is_over
    assert not left.is_whole
    monkeypatch.setattr("topicrawl.corpus.exports.page_row", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        list(Download(Folder(out), selection).blocks())


def test_removing_a_site_and_erasing_the_history_ask_first(library, out):
    before = kept(out)
    with serving(out) as app:
        app.get("/", q="dengue")
        assert (
            f"Remove all pages of {library.shop.removeprefix('http://')}"
            in app.submit("/removals", sites=library.shop).text
        )
        assert 'name="confirmed"' in app.submit("/history/erase").text
        assert kept(out) == before
        assert app.get("/api/history").json["sessions"] != []
        assert app.submit("/removals", sites=library.shop, confirmed="yes").status == 303
    assert kept(out) != before


def test_a_page_number_past_the_end_goes_to_the_last_page(library, out):
    with serving(out) as app:
        assert app.get("/", q="+dengue", page=9).headers["Location"] == "/?q=%2Bdengue&page=1"
        assert app.get("/records/1", sort="price", page=9).headers["Location"] == "/records/1?sort=price&page=1"
        assert app.get("/map", page=9).headers["Location"] == "/map?page=1"


def test_the_reader(site, crawl, out):
    site["/other"] = page("Other", "<h2 id=far>Far</h2><p>This page is in the corpus too, and says so at some length.")
    site["/"] = page(
        "Wombats",
        f"""<p>See <a href="/other#far">there</a>, <a href="#n1">[1]</a> and <a href="/none">elsewhere</a>.
        <h3>Burrows</h3><p>{prose(1)} Wombats dig <math><msup><mi>x</mi><mn>2</mn></msup></math> tunnels for $5 or $6.
        <div class="admonition warning"><p>Warning<p>They bite.</div><p><img src="/a.png" alt="a burrow" width=400>
        <p id=n1>[1] The note itself, which is long enough to be kept as text.""",
    )
    crawl(site.url)
    with serving(out) as app:
        address = unescape(re.search(r'href="(/page\?[^"]*)#found"', app.get("/", q="tunnel").text)[1])
        text = app.ask("GET", address).text
        assert re.search(
            r'id="found"[^/]*/span>[^<]*Wombats dig <math.*<msup>.* <mark>tunnels</mark> for \$5 or \$6', text
        )
        assert re.search(r'<h2 [^>]*id="part-1">Burrows', text)
        assert re.search(r'href="/page\?url=[^"]*other#at-far"', text)
        assert f'href="{site.origin}/none" rel=' in text
        assert 'class="note warning"' in text
        assert re.search(r'href="#at-n1".*id="at-n1"></span>\[1\] The note', text, re.DOTALL)
        assert 'href="/?q=tunnel#hit-1"' in text
        assert "a.png" not in text
        with_pictures = app.ask("GET", f"{address}&pictures=true")
        assert f'<img src="{site.origin}/a.png" alt="a burrow"' in with_pictures.text
        assert "img-src 'self' http:" in with_pictures.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "tex", [r"\text{<script>a</script>}", r"\href{javascript:a}{b}", r"\text{&lt;img src=x>}", r"\frac{<img>"]
)
def test_maths_stays_maths(tex):
    assert not re.search("<script|<img|href=", drawn(tex, is_block=False))


def table(**cells):
    columns = tuple(topicrawl.Column(name, "money" if name == "price" else "text", 1.0, ()) for name in cells)
    rows = zip(*cells.values(), strict=True)
    records = [topicrawl.Record("", dict(zip(cells, row, strict=True)), None, columns) for row in rows]
    return records, {column.name: column for column in columns}


@pytest.mark.parametrize(
    ("having", "where", "sort", "titles"),
    [
        ("out of STOCK", [], "", "C++ primer"),
        ("c++", [], "", "C++ primer"),
        ("", ["title:cafe"], "", "Café of stock|CAFE out"),
        ("", ["price>=100", "price<=₹1,000"], "", "Café of stock"),
        ("", [], "price", "C++ primer|Café of stock|C|CAFE out|None"),
        ("", [], "-price", "C|Café of stock|C++ primer|CAFE out|None"),
    ],
)
def test_records_are_filtered_by_phrase_column_and_range(having, where, sort, titles):
    records, columns = table(
        title=["None", "Café of stock", "CAFE out", "C++ primer", "C"],
        price=["", "₹450", "On request", "₹90", "₹1,200"],
        status=["", "In stock", "In stock", "Out of stock", "In stock"],
    )
    assert [record.fields["title"] for record in selected(records, columns, having, where, sort)] == titles.split("|")


def test_a_list_is_named_counted_alike_renamed_and_downloaded_as_shown(library, out):
    name = "what one copy of the book costs today"
    with serving(out) as app:
        lists = app.get("/api/lists").json
        (shop,) = [found for found in lists if library.shop in found["url"]]
        assert shop["name"] == "Books"
        assert f'"/records">{sum(found["count"] for found in lists)}<' in app.get("/crawl").text
        path = f"/records/{shop['number']}"
        assert (
            app.get(path, column="price", least="1500", sort="-price")
            .headers["Location"]
            .endswith("?where=price%3E%3D1500&sort=-price")
        )
        app.submit("/columns", list_number=shop["number"], column="price", name=name)
        text = app.get(path, where="price>=1500", sort="-price").text
        assert re.search(f'aria-sort="descending"[^/]*/records[^>]*>{name}<', text)
        assert "4 of 18 records" in text
        download = unescape(re.search(r'href="(/api/lists/[^"]*jsonl[^"]*where[^"]*)"', text)[1])
        rows = [json.loads(line) for line in app.ask("GET", download).body.splitlines()]
        assert [row[name.replace(" ", "_")] for row in rows] == ["₹1,629", "₹1,592", "₹1,555", "₹1,518"]
        assert "no number or date" in app.get(f"/api/lists/{shop['number']}", where="price>=cheap").json["error"]
        app.submit("/columns", list_number=shop["number"], column="author", drop="true")
        for changed in app.get("/api/lessons").json["columns"]:
            learnt = changed["learnt_name"]
            app.submit("/columns", list_number=shop["number"], column=changed["name"] or learnt, name=learnt)
        names = [column["name"] for column in app.get(f"/api/lists/{shop['number']}").json["columns"]]
        assert names == [column["name"] for column in shop["columns"]]
        assert app.get("/api/lessons").json["columns"] == []


@pytest.mark.slow
def test_a_table_is_made_from_a_url_with_its_next_pages_and_details(site, out):
    open_shop(site)
    with serving(out) as app:
        app.submit("/tables/make", url=f"{site.origin}/none", delay=0)
        assert "Cannot read" in app.wait_for_job()
        app.submit("/tables/make", url=f"{site.origin}/list/0", name="Books", details="true", delay=0)
        assert app.wait_for_job() is None
        assert "18 records" in app.get("/records").text
        assert "isbn" in app.get("/tables/1").text
        assert app.get("/api/tables/1/download", having="ruskin", format="jsonl").body.count(b"\n") == 4
        (path := out / "tables/1.json").write_text(path.read_text().replace('_table": 1', '_table": 2'))
        assert "has format 2" in app.get("/api/tables/1").json["error"]
        app.post("/api/tables/delete", number=1)
        assert app.get("/api/tables").json == []
