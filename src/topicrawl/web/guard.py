"""Stands before every request: refuses other sites and strangers, and lets the browser load only our own files."""

from collections.abc import Awaitable, Callable

from fastapi import HTTPException, Request, Response
from fastapi.responses import PlainTextResponse

from topicrawl.web.access import Access
from topicrawl.web.failures import failure
from topicrawl.web.served import enter_crawl, shelf_of

_MAX_BODY_BYTES = 2_000_000
_READS = ("GET", "HEAD")
_OPEN_TO_VISITORS = ("/sign-in", "/sign-out", "/api/clicks")
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With no-referrer, browsers would hide the Origin of our own forms.
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Robots-Tag": "noindex, nofollow",
    "Cache-Control": "private, no-cache",
}


async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    enter_crawl(request)
    request.state.is_owner = request.state.shows_pictures = False
    response = _refusal(request, access := shelf_of(request).access) or await call_next(request)
    response.headers.update(_HEADERS)
    if request.state.is_owner and access.token:  # So that Back shows nothing after signing out.
        response.headers["Cache-Control"] = "no-store"
    if request.state.shows_pictures:
        response.headers["Content-Security-Policy"] = _POLICY.replace("img-src 'self'", "img-src 'self' http: https:")
    return response


def require_owner(request: Request) -> None:
    if not request.state.is_owner:
        raise _not_the_owner(shelf_of(request).access)


def is_from_elsewhere(request: Request) -> bool:
    """Another port of the same host is another site."""
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if site in ("same-origin", "none") and origin is None:
        return False
    is_own_origin = origin is None or origin.partition("://")[2].lower() == request.headers["host"].lower()
    return site not in (None, "same-origin", "none") or not is_own_origin


def _refusal(request: Request, access: Access) -> Response | None:
    headers = request.headers
    if not access.knows_host(headers.get("host", "")):
        return PlainTextResponse("This is not a name of this server. If it should be, give it as --allow-host.", 421)
    request.state.is_owner = access.is_owner(headers, request.cookies)
    is_followed_link = request.method in _READS and headers.get("sec-fetch-dest") == "document"
    if is_from_elsewhere(request) and not is_followed_link:
        return PlainTextResponse("Requests from other sites are refused. Use the app's own pages, or its API.", 403)
    if request.method in _READS:
        return None
    if not request.state.is_owner and request.scope["path"] not in _OPEN_TO_VISITORS:
        return failure(request, _not_the_owner(access))
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MAX_BODY_BYTES:
        return failure(request, HTTPException(413, f"Send a Content-Length, of {_MAX_BODY_BYTES:,} bytes at most."))
    return None


def _not_the_owner(access: Access) -> HTTPException:
    if access.is_search_only:
        return HTTPException(403, "This server only searches. It was started with --search-only.")
    if access.token is None:
        return HTTPException(403, "Through a proxy this needs a token. Start the server with --token.")
    message = "This needs the token. Sign in, or send the header Authorization: Bearer TOKEN."
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
