"""What all screens share: styles and script, the choice of language and theme, signing in, and the API's page."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter, HTTPException, Request, Response

from topicrawl.pages.colouring import HUES
from topicrawl.web.actions import back_to, done_with, form_of
from topicrawl.web.screens import LANGUAGE_COOKIE, THEME_COOKIE, THEMES, screen
from topicrawl.web.served import Shelving
from topicrawl.web.wording import OF_THE_APP

router = APIRouter(include_in_schema=False)
_TYPES = {"app.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"}
_YEAR = 365 * 24 * 3600


@router.get("/static/{name}")
def static(name: str) -> Response:
    if name not in _TYPES:
        raise HTTPException(404)
    return Response(_static(name), media_type=_TYPES[name])


@cache
def _static(name: str) -> str:
    hues = "".join(f'[data-label="{label}"] {{ --hue: {hue} }}\n' for label, hue in HUES.items())
    return files("topicrawl.web").joinpath("static", name).read_text(encoding="utf-8") + hues * name.endswith(".css")


@router.get("/prefer")
def prefer(language: str = "", theme: str = "", back: str = "/") -> Response:
    response = back_to(back)
    if language in OF_THE_APP:
        response.set_cookie(LANGUAGE_COOKIE, language, max_age=_YEAR, httponly=True)
    if theme:
        response.set_cookie(THEME_COOKIE, theme if theme in THEMES else "", max_age=_YEAR, httponly=True)
    return response


@router.get("/sign-in")
def sign_in_screen(request: Request, shelf: Shelving, back: str = "/") -> Response:
    return screen(request, "sign_in", back=back) if shelf.access.token else back_to(back)


@router.post("/sign-in")
async def sign_in(request: Request, shelf: Shelving) -> Response:
    form, access = await form_of(request), shelf.access
    if not access.is_token(form.get("token", [""])[0].strip()):
        raise HTTPException(403, "That is not the token. The server showed it when it started.")
    response = done_with(request, form.get("back", ["/"])[0])
    is_secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(access.cookie, access.begin_session(), httponly=True, samesite="strict", secure=is_secure)
    return response


@router.post("/sign-out")
def sign_out(request: Request, shelf: Shelving) -> Response:
    shelf.access.end_session(request.cookies)
    response = done_with(request, "/")
    response.delete_cookie(shelf.access.cookie)
    return response


@router.get("/api")
def api_screen(request: Request) -> Response:
    return screen(request, "api", api=request.app.openapi())
