"""An action changes something. It is written once, and serves both as a JSON route and as the target of a form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel, ConfigDict, ValidationError

from topicrawl.web.screens import is_from_script, leave_notice, screen, wording_for
from topicrawl.web.served import base_of, served_by, shelf_of

_CONFIRMED = "confirmed"


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


@dataclass(frozen=True, slots=True)
class Done:
    message: str


@dataclass(frozen=True, slots=True)
class Outcome:
    """For an action that has more to tell a browser than its message."""

    message: str
    place: str | None = None
    """Where to go, instead of back."""
    since: int | None = None
    """The cursor from which its changes to the corpus can be seen."""
    is_told: bool = True
    """False for a job that has only begun, whose screen shows how it fares."""


_Work = TypeVar("_Work", bound=Callable[[Any, Any], str | Outcome])


def action(router: APIRouter, path: str, asks: Callable[[Any], str | None] | None = None) -> Callable[[_Work], _Work]:
    """For a function of `served` or `shelf`, and `asked`, that says what it has done. The JSON route is under /api.

    `asks` gives the question that a person has to confirm first, if there is one.
    """

    def register(work: _Work) -> _Work:
        model: type[Asked] = (hints := get_type_hints(work))["asked"]

        def run(request: Request, asked: Any) -> Outcome:
            holder = shelf_of(request) if "shelf" in hints else served_by(request)
            with holder.changing:
                outcome = work(holder, asked)
            return Outcome(outcome) if isinstance(outcome, str) else outcome

        def act(request: Request, asked: Any) -> Done:
            return Done(run(request, asked).message)

        async def submit(request: Request) -> Response:
            asked = _filled_in(model, form := await form_of(request))
            if asks and (question := asks(asked)) and _CONFIRMED not in form:
                return _asking(request, question, form)
            outcome = await run_in_threadpool(run, request, asked)
            response = done_with(request, outcome.place or form.get("back", [f"{base_of(request)}/"])[0])
            if outcome.is_told:
                leave_notice(response, outcome.message, outcome.since)
            return response

        act.__annotations__["asked"] = model
        router.add_api_route(f"/api{path}", act, methods=["POST"], name=work.__name__, description=work.__doc__)
        router.add_api_route(path, submit, methods=["POST"], include_in_schema=False)
        return work

    return register


def _asking(request: Request, question: str, form: dict[str, list[str]]) -> Response:
    if is_from_script(request):
        return JSONResponse({"question": wording_for(request).say(question)})
    back = _own_place(form.get("back", ["/"])[0])
    return screen(request, "confirm", question=question, form=form, path=request.scope["path"], back=back)


async def form_of(request: Request) -> dict[str, list[str]]:
    return parse_qs((await request.body()).decode(errors="replace"), keep_blank_values=True)


def done_with(request: Request, place: str) -> Response:
    """The answer to a form. The app's script goes to the place by itself."""
    return JSONResponse({"place": _own_place(place)}) if is_from_script(request) else back_to(place)


def back_to(place: str) -> Response:
    return RedirectResponse(_own_place(place), 303)


def _own_place(place: str) -> str:
    """Only ever a page of the app."""
    is_own = place.startswith("/") and not place.startswith("//") and place.isprintable() and "\\" not in place
    return place if is_own else "/"


def _filled_in(model: type[Asked], form: dict[str, list[str]]) -> Asked:
    """An empty field keeps its default. A list comes from repeated fields, or from the lines of one."""
    values: dict[str, object] = {}
    for name, field in model.model_fields.items():
        if name in form and list in map(get_origin, [field.annotation, *get_args(field.annotation)]):
            values[name] = [line.strip() for text in form[name] for line in text.splitlines() if line.strip()]
        elif name in form and (form[name][-1] or field.is_required()):
            values[name] = form[name][-1]
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
