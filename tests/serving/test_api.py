"""The JSON API, and the screens as a browser without script gets them."""

import io

import openpyxl
import pytest
from app import serving
from running import kept, start, wait_until
from web import Reply

import topicrawl


def test_the_routes(library, out):
    """A route may be added here, but never taken away."""
    promised = """search passages clicks page outline section
        lists lists/{number} lists/{number}/download crawl crawl/overview explain
        crawl/start crawl/stop marks/wanted marks removals columns/wanted columns attributes/suggested attributes
        blocks/wanted blocks blocks/adapt blocks/undo history votes history/switch history/erase crawls crawls/start
        changes crawl/refresh crawl/restart crawl/earlier lessons settings map strictness dropped restorations export
        export/progress tables tables/make tables/delete tables/{number} tables/{number}/download"""
    with serving(out) as app:
        book = f"{library.shop}/book/1"
        routes = app.get("/openapi.json").json["paths"]
        assert set(routes) == {f"/api/{path}" for path in promised.split()}
        for path in (path.replace("{number}", "1") for path in routes if "get" in routes[path]):
            if path.startswith("/api/tables/"):
                continue
            assert app.get(path, q="fever", url=book, section_url=book, since=0).status == 200, path


def test_a_search_and_its_click(library, out):
    with serving(out) as app:
        found = app.get("/api/search", q="+mausam", client="a").json
        url = found["hits"][0]["url"]
        assert found["total"] == 1
        assert url == f"{library.news}/hi/1"
        assert app.post("/api/clicks", search_id=found["search_id"], url=url).json == {"is_noted": True}
        assert app.get("/api/history").json["sessions"][0][0]["clicks"] == [url]
        assert "मौसम" in app.get("/api/page", url=url).json["markdown"]


def test_votes_are_listed_and_taken_back(library, out):
    vote = {"query": "dengue", "url": f"{library.news}/en/malaria"}
    with serving(out) as app:
        app.post("/api/votes", **vote, is_right=True)
        assert app.get("/api/votes").json == [vote | {"is_right": True}]
        assert "Take it back" in app.get("/history").text
        app.submit("/votes", **vote)
        assert app.get("/api/votes").json == []


def test_records_are_sorted_filtered_and_downloaded(library, out):
    with serving(out) as app:
        (path,) = [f"/api/lists/{own['number']}" for own in app.get("/api/lists").json if library.shop in own["url"]]
        rows = app.get(path, sort="-price", having="ruskin", limit=2).json
        assert rows["total"] == 4
        assert [row["fields"]["price"] for row in rows["records"]] == ["₹1,629", "₹1,444"]
        assert app.get(f"{path}/download").body.decode("utf-8-sig").count("Premchand") == 4
        assert openpyxl.load_workbook(io.BytesIO(app.get(f"{path}/download", format="xlsx").body)).active.max_row == 19


@pytest.mark.slow
def test_bad_input_is_never_a_server_error(library, out):
    odd = ["", "-1", "9" * 30, "\0", "\ud800", "http://[", "nan", f"{library.news}/en/rain"]
    with serving(out) as app:
        api = app.get("/openapi.json").json
        screens = ["/", "/page", "/explain", "/records/1", f"/records/{odd[2]}", "/teach/blocks", "/prefer"]
        screens += ["/map", "/strictness", "/dropped", "/changes", "/export/file", "/tables/1"]
        names = "q url section_url size page limit offset sort having client search back format theme".split()
        names += "prefix where at after words to since site".split()
        for path in screens + [path.replace("{number}", "1") for path, own in api["paths"].items() if "get" in own]:
            for value in odd:
                for query in dict.fromkeys(names, value), {"q": value, "url": value, "section_url": value}:
                    assert app.get(path, **query).status < 500, (path, query)
        for path, own in api["paths"].items():
            if "post" in own and "crawl" not in path:
                model = own["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                fields = api["components"]["schemas"][model]["properties"]
                for value in odd:
                    body = {name: [value] if fields[name].get("type") == "array" else value for name in fields}
                    answer = app.post(path, **body)
                    assert answer.status == 200 or (answer.status < 500 and answer.json["error"]), (path, body)
        assert app.ask("POST", "/api/votes", "{", {"Content-Type": "application/json"}).status == 422
        assert app.ask("POST", "/votes", None, {"Content-Length": "99999999"}).status == 413


@pytest.mark.slow
def test_a_crawl_is_started_stopped_and_continued(site, out):
    with serving(out) as app:
        assert app.get("/").headers["Location"] == "/crawl"
        for order, message in [
            ({}, "no page to start from"),
            ({"urls": [site.url], "max_pages": 0}, "--max-pages"),
            ({"urls": [site.url], "examples": [__file__]}, "not an http or https URL"),
        ]:
            assert message in app.post("/api/crawl/start", **order).json["error"]
        assert not out.exists()
        assert app.submit("/crawl/start", urls=site.star(30).url, topic="--help diseases", delay=1).status == 303
        assert app.post("/api/crawl/start", urls=[site.url]).status == 409
        app.post("/api/crawl/stop")
        wait_until(lambda: not app.get("/api/crawl").json["is_running"])
        assert app.get("/api/crawl").json["status"]["ending"] == "interrupted"
        app.post("/api/crawl/start", delay=0)
        wait_until(lambda: not app.get("/api/crawl").json["is_running"])
        assert app.get("/api/search", q="*").json["total"] == 31
        assert app.get("/api/crawl/overview").json["hosts"][0]["kept"] == 31


@pytest.mark.slow
def test_a_crawl_that_fails_says_why_and_can_be_given_another_start(site, new_site, out):
    site["/"] = Reply(status=404)
    with serving(out) as app:
        app.post("/api/crawl/start", urls=[site.url], delay=0)
        wait_until(lambda: not app.get("/api/crawl").json["is_running"])
        assert app.get("/crawl").text.count("HTTP 404") == 1
        app.post("/api/crawl/start", urls=[new_site().star(100).url], delay=1)
        wait_until(lambda: kept(out))
    assert topicrawl.open(out).status().ending == "interrupted"


@pytest.mark.slow
def test_a_crawl_from_the_terminal_can_be_stopped(site, out):
    with serving(out) as app, start("crawl", site.star(100).url, "--out", out) as process:
        wait_until(lambda: site.paths)
        app.post("/api/crawl/stop")
        assert "it was interrupted" in process.communicate()[1]
