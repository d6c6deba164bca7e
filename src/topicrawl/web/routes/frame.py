"""What all screens share: styles and script, the choice of language and theme, signing in, and the API's page."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter, HTTPException, Request, Response

from topicrawl.pages.colouring import HUES
from topicrawl.web.actions import back_to, form_of
from topicrawl.web.screens import LANGUAGE_COOKIE, THEME_COOKIE, THEMES, screen
from topicrawl.web.served import Serving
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
def sign_in_screen(request: Request, served: Serving, back: str = "/") -> Response:
    return screen(request, "sign_in", back=back) if served.access.token else back_to(back)


@router.post("/sign-in")
async def sign_in(request: Request, served: Serving) -> Response:
    form, access = await form_of(request), served.access
    if not access.is_token(form.get("token", [""])[0].strip()):
        raise HTTPException(403, "That is not the token. The server showed it when it started.")
    response = back_to(form.get("back", ["/"])[0])
    is_secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(access.cookie, access.cookie_value, httponly=True, samesite="strict", secure=is_secure)
    return response


@router.post("/sign-out")
def sign_out(served: Serving) -> Response:
    response = back_to("/")
    response.delete_cookie(served.access.cookie)
    return response


@router.get("/api")
def api_screen(request: Request) -> Response:
    return screen(request, "api", api=request.app.openapi())
