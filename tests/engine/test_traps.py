"""Endless sites end by themselves, and long ones do not."""

import itertools
import re
from urllib.parse import parse_qsl, urlencode

import pytest
from web import html, prose


def number_in(hit):
    return int("".join(re.findall(r"\d+", hit.path)) or 0)


def calendar(hit):
    year = number_in(hit)
    return html(year, [(f"/trap?year={year + 1}", "fever and disease")], text=f"{prose('events')} Year {year}.")


def calendar_with_new_text(hit):
    return html(hit.path, [f"/trap?year={max(number_in(hit), 2100) + 1}"])


def facets(hit):
    chosen = dict(parse_qsl(hit.path.partition("?")[2]))
    choices = itertools.product(["colour", "size", "brand", "shop", "kind"], ["red", "big", "old", "new"])
    links = [f"/trap?{urlencode(chosen | {name: value})}" for name, value in choices if name not in chosen]
    shown = [prose((sum(hit.path.encode()) * step) % 12, length=20) for step in (1, 5, 7)]
    return html("shop", links[::5], text=f"Showing {' '.join(chosen.values())}. {' '.join(shown)}")


names = ("".join(letters) for letters in itertools.product("ghjklmnpqrstvwxyz", repeat=4))


def growing_paths(_):
    return html("lost", [f"{next(names)}/" for _ in range(3)])


@pytest.mark.parametrize("trap", [calendar, calendar_with_new_text, facets, growing_paths])
@pytest.mark.parametrize("topic", [None, "diseases"])
def test_a_trap_ends_and_the_real_pages_are_fetched(site, crawl, trap, topic):
    site.star(20).robots("")
    site["/"], site.otherwise = html("front", ["/trap", *(f"/{n}" for n in range(20))]), trap
    status = crawl(site.url, topic=topic, max_pages=300)
    assert status.ending == "exhausted"
    assert status.reasons["trap"] > 0
    assert {f"/{n}" for n in range(20)} <= set(site.paths[:60])


def test_a_long_run_of_real_pages_is_crawled(site, crawl):
    site.update({f"/read?page={n}": html(n, [f"/read?page={n + 1}"]) for n in range(2000, 2200)})
    assert crawl(f"{site.origin}/read?page=2000").kept == 200


def test_dull_indexes_that_lead_to_real_pages_are_crawled(site, crawl):
    for n in range(80):
        site[f"/list/{n}"] = html("list", [f"/list/{n + 1}", f"/story/{n}"], text="All stories, the newest first.")
        site[f"/story/{n}"] = html(n)
    crawl(f"{site.origin}/list/0")
    assert sum("story" in path for path in site.paths) == 80


def test_each_file_in_each_view_is_no_trap_however_dull(world):
    site, files = world.site(), [f"file{letter}{other}" for letter in "abcdef" for other in "ghijk"]
    site["/repo/"] = html("front", [f"/repo/{view}/{files[0]}" for view in ("tree", "log")])
    for name, after in zip(files, [*files[1:], files[0]], strict=True):
        site[f"/repo/tree/{name}"] = html(name, [f"/repo/tree/{after}"])
        for step in range(9):
            links = [f"/repo/log/{name}?n={min(step + 1, 8)}", f"/repo/log/{after}"]
            site[f"/repo/log/{name}" + f"?n={step}" * bool(step)] = html(
                "log", links, text=f"{prose('log')} Of {name}."
            )
    status = world.crawl(f"{site.origin}/repo/", delay=0)
    assert "trap" not in status.reasons
