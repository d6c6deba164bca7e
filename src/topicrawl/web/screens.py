"""Renders a screen. Every value is escaped, unless it is `Markup` from `marking`."""

from urllib.parse import unquote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from topicrawl.search.hits import facts_in_brief, headings_in_brief
from topicrawl.urls.parsing import host_of, readable, resolve
from topicrawl.web.marking import highlighted, place_in_reader, rendered
from topicrawl.web.served import served_by
from topicrawl.web.wording import chosen_language, language_name, translator

NOTICE_COOKIE, LANGUAGE_COOKIE, THEME_COOKIE = "topicrawl_notice", "topicrawl_language", "topicrawl_theme"
THEMES = ("light", "dark")


def link(path: str, **values: object) -> str:
    query = urlencode({name: value for name, value in values.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def here(request: Request) -> str:
    return f"{request.url.path}?{request.url.query}".removesuffix("?")


_templates = Environment(
    loader=PackageLoader("topicrawl.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["link"] = link
_templates.filters |= {
    "count": "{:,}".format,
    "percent": "{:.0%}".format,
    "host": host_of,
    "readable": readable,
    "web_url": lambda text: resolve(text) if text else None,
    "facts_in_brief": facts_in_brief,
    "headings_in_brief": headings_in_brief,
    "place_in_reader": place_in_reader,
    "highlighted": highlighted,
    "markdown": rendered,
    "language_name": language_name,
}


def screen(request: Request, name: str, **values: object) -> Response:
    cookies = request.cookies
    language = chosen_language(cookies.get(LANGUAGE_COOKIE), request.headers.get("accept-language", ""))
    frame = {
        "_": translator(language),
        "language": language,
        "theme": cookies[THEME_COOKIE] if cookies.get(THEME_COOKIE) in THEMES else "",
        "notice": unquote(cookies.get(NOTICE_COOKIE, "")),
        "here": here(request) if request.method == "GET" else "/",
        "is_owner": request.state.is_owner,
        "has_token": served_by(request).access.token is not None,
        "query": "",
    }
    response = HTMLResponse(_templates.get_template(f"{name}.html").render(frame | values).encode(errors="replace"))
    if NOTICE_COOKIE in cookies and request.headers.get("sec-fetch-dest") != "empty":
        response.delete_cookie(NOTICE_COOKIE)
    return response
