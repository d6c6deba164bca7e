"""Renders a screen. Every value is escaped, unless it is `Markup` from `marking` or `reader`."""

from datetime import datetime
from urllib.parse import quote, unquote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from topicrawl.search.hits import facts_in_brief, headings_in_brief
from topicrawl.urls.parsing import host_of, readable, resolve
from topicrawl.web.marking import highlighted
from topicrawl.web.reader import way_to
from topicrawl.web.served import base_of, shelf_of
from topicrawl.web.wording import Wording, chosen_language, language_name

LANGUAGE_COOKIE, THEME_COOKIE, _NOTICE_COOKIE = "topicrawl_language", "topicrawl_theme", "topicrawl_notice"
THEMES = ("light", "dark")


def link(path: str, **values: object) -> str:
    query = urlencode(
        {name: value for name, value in values.items() if value not in (None, "")}, doseq=True, errors="replace"
    )
    return f"{path}?{query}" if query else path


def here(request: Request) -> str:
    return f"{base_of(request)}{quote(request.scope['path'])}?{request.url.query}".removesuffix("?")


def is_from_script(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"


def wording_for(request: Request) -> Wording:
    return Wording(chosen_language(request.cookies.get(LANGUAGE_COOKIE), request.headers.get("accept-language", "")))


def leave_notice(response: Response, message: str, since: int | None) -> None:
    """For the next screen."""
    value = f"{'' if since is None else since}/{quote(message[:300], errors='replace')}"
    response.set_cookie(_NOTICE_COOKIE, value.replace("/", "%2F"), max_age=30, httponly=True, samesite="strict")


def last_page(request: Request, page: int, pages: int) -> Response | None:
    """The way to it, if `page` is past the end."""
    if page <= max(1, pages):
        return None
    others = [pair for pair in request.query_params.multi_items() if pair[0] != "page"]
    query = urlencode([*others, ("page", max(1, pages))], errors="replace")
    return RedirectResponse(f"{here(request).partition('?')[0]}?{query}", 303)


def _local(time: str) -> str:
    """In the server's zone. The app's script puts it into the browser's."""
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M %Z")


_templates = Environment(
    loader=PackageLoader("topicrawl.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "count": "{:,}".format,
    "percent": "{:.0%}".format,
    "host": host_of,
    "readable": readable,
    "web_url": lambda text: resolve(text) if text else None,
    "facts_in_brief": facts_in_brief,
    "headings_in_brief": headings_in_brief,
    "way_to": way_to,
    "highlighted": highlighted,
    "language_name": language_name,
    "local": _local,
}


def screen(request: Request, name: str, **values: object) -> Response:
    cookies, wording, base, shelf = request.cookies, wording_for(request), base_of(request), shelf_of(request)
    since, _, notice = unquote(cookies.get(_NOTICE_COOKIE, "")).partition("/")
    served, is_owner = request.state.served, request.state.is_owner
    frame = {
        "_": wording.translate,
        "say": wording.say,
        "node_name": wording.node_name,
        "link": lambda path, **query: link(base + path, **query),
        "shared_link": link,
        "language": wording.language,
        "theme": cookies[THEME_COOKIE] if cookies.get(THEME_COOKIE) in THEMES else "",
        "notice": notice,
        "notice_since": since,
        "here": here(request) if request.method == "GET" else f"{base}/",
        "is_owner": is_owner,
        "has_token": shelf.access.token is not None,
        "has_many": shelf.only is None,
        "crawl_name": served.folder.path.resolve().name if served else None,
        "job": served.jobs.latest if served and is_owner else None,
        "query": "",
    }
    response = HTMLResponse(_templates.get_template(f"{name}.html").render(frame | values).encode(errors="replace"))
    if _NOTICE_COOKIE in cookies and request.headers.get("sec-fetch-dest") != "empty":
        response.delete_cookie(_NOTICE_COOKIE)
    return response
