"""Builds the sample sites from their articles, with the clutter of real ones: menus, ads and duplicate URLs."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from importlib.resources import files

SITES = {
    "directory": "Sample Directory",
    "health": "Sample Health Notes",
    "swasthya": "नमूना स्वास्थ्य समाचार",
    "travel": "Sample Travel Guide",
    "daily": "Sample Daily",
}
_LICENCE = '<a rel="license" href="https://creativecommons.org/publicdomain/zero/1.0/">CC0</a>'

_Article = dict[str, str]


@dataclass(frozen=True, slots=True)
class Resource:
    body: str
    media_type: str = "text/html"
    location: str | None = None


def build_sites(origins: Mapping[str, str]) -> dict[str, dict[str, Resource]]:
    """For each site, its resources by path and query."""
    articles = tomllib.loads(files("topicrawl.demo").joinpath("articles.toml").read_text(encoding="utf-8"))
    sites = {name: _magazine(name, origins, articles[name]) for name in articles}
    return sites | {"directory": _directory(origins, articles)}


def _magazine(site: str, origins: Mapping[str, str], articles: list[_Article]) -> dict[str, Resource]:
    origin, paths = origins[site], [f"/articles/{article['slug']}" for article in articles]
    links = [f'<li><a href="{path}">{escape(a["title"])}</a></li>' for path, a in zip(paths, articles, strict=True)]
    sitemap = "".join(f"<url><loc>{origin}{path}</loc></url>" for path in paths)
    # The last article is in the sitemap only.
    front = _page(site, origins, SITES[site], f"<main><h1>{SITES[site]}</h1><ul>{''.join(links[:-1])}</ul></main>")
    resources = {
        "/": front,
        "/index.html": front,
        "/home": Resource("", location="/"),
        "/account/login": _page(site, origins, "Log in", "<main><p>robots.txt keeps crawlers out of here.</p></main>"),
        "/robots.txt": Resource(f"User-agent: *\nDisallow: /account/\nSitemap: {origin}/sitemap.xml\n", "text/plain"),
        "/sitemap.xml": Resource(f"<urlset>{sitemap}</urlset>", "application/xml"),
    }
    for n, (path, article) in enumerate(zip(paths, articles, strict=True)):
        lines = escape(article["body"]).splitlines()
        body = "".join(f"<h2>{line[3:]}</h2>" if line.startswith("## ") else f"<p>{line}</p>" for line in lines)
        printable = f'<div class="share"><a href="{path}?view=print">Print</a></div>' if n < 2 else ""
        content = (
            f'<article><h1>{escape(article["title"])}</h1><p class="date"><time datetime="2026-07-{n + 1:02}">'
            f"{n + 1} July 2026</time></p>{body}{printable}</article>"
            f'<aside class="related"><h3>Read next</h3><ul>{links[(n + 1) % (len(links) - 1)]}</ul></aside>'
        )
        resources[path] = resources[f"{path}?view=print"] = _page(site, origins, article["title"], content)
    return resources


def _directory(origins: Mapping[str, str], articles: Mapping[str, list[_Article]]) -> dict[str, Resource]:
    sites = "".join(f'<li><a href="{origins[site]}/">{SITES[site]}</a></li>' for site in articles)
    search = '<form role="search" action="/search"><input name="q"><button>Search</button></form>'
    popular = '<p>Most asked for this week: <a href="/search?q=guide">guides to read</a></p>'
    results = "".join(
        f'<li class="result"><a href="{origins[site]}/articles/{article["slug"]}">{escape(article["title"])}</a> '
        f'<span class="site">{SITES[site]}</span> <span>Words: {len(article["body"].split())}</span></li>'
        for site in ("travel", "daily")
        for article in articles[site]
    )
    front = _page(
        "directory", origins, "Directory", f"<main><h1>Directory</h1>{search}<ul>{sites}</ul>{popular}</main>"
    )
    return {
        "/": front,
        "/index.html": front,
        "/home": Resource("", location="/"),
        "/robots.txt": Resource("User-agent: *\nDisallow: /account/\n", "text/plain"),
        "/search?q=guide": _page("directory", origins, "Results", f"<main><h1>Results</h1><ol>{results}</ol></main>"),
    }


def _page(site: str, origins: Mapping[str, str], title: str, content: str) -> Resource:
    return Resource(
        f'<!doctype html><html lang="{"hi" if site == "swasthya" else "en"}"><head><meta charset="utf-8">'
        f"<title>{escape(title)} | {SITES[site]}</title></head><body>"
        f'<nav><a href="/home">Home</a> <a href="/index.html">Latest</a> <a href="/account/login">Log in</a> '
        f'<a href="{origins["directory"]}/">All sample sites</a></nav>'
        '<div class="ad">Advertisement: half price on all umbrellas, this week only!</div>'
        f"{content}<footer>{SITES[site]} is a sample site made for topicrawl. {_LICENCE}</footer></body></html>"
    )
