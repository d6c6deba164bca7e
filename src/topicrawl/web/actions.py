"""An action changes something. It is written once, and serves both as a JSON route and as the target of a form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_origin, get_type_hints
from urllib.parse import parse_qs, quote

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ConfigDict, ValidationError

from topicrawl.web.screens import NOTICE_COOKIE
from topicrawl.web.served import Served, Serving, served_by


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


@dataclass(frozen=True, slots=True)
class Done:
    message: str


_Work = TypeVar("_Work", bound=Callable[[Served, Any], str])


def action(router: APIRouter, path: str) -> Callable[[_Work], _Work]:
    """For a function of `served` and `asked` that says what it has done. The JSON route is `path` under /api."""

    def register(work: _Work) -> _Work:
        model: type[Asked] = get_type_hints(work)["asked"]

        def act(served: Serving, asked: Any) -> Done:
            with served.changing:
                return Done(work(served, asked))

        async def submit(request: Request) -> Response:
            form = await form_of(request)
            done = await run_in_threadpool(act, served_by(request), _filled_in(model, form))
            response = back_to(form.get("back", ["/"])[0])
            response.set_cookie(NOTICE_COOKIE, quote(done.message[:300]), max_age=30, httponly=True, samesite="strict")
            return response

        act.__annotations__["asked"] = model
        router.add_api_route(f"/api{path}", act, methods=["POST"], name=work.__name__, description=work.__doc__)
        router.add_api_route(path, submit, methods=["POST"], include_in_schema=False)
        return work

    return register


async def form_of(request: Request) -> dict[str, list[str]]:
    return parse_qs((await request.body()).decode(errors="replace"), keep_blank_values=True)


def back_to(place: str) -> Response:
    """Only ever to a page of the app."""
    is_own = place.startswith("/") and not place.startswith("//") and place.isprintable() and "\\" not in place
    return RedirectResponse(place if is_own else "/", 303)


def _filled_in(model: type[Asked], form: dict[str, list[str]]) -> Asked:
    """An empty field keeps its default. A list comes from repeated fields, or from the lines of one."""
    values: dict[str, object] = {}
    for name, field in model.model_fields.items():
        if get_origin(field.annotation) is list:
            values[name] = [line.strip() for text in form.get(name, []) for line in text.splitlines() if line.strip()]
        elif name in form and (form[name][-1] or field.is_required()):
            values[name] = form[name][-1]
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
