"""Turns an error into a page for a person, or into JSON for a program."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError, StarletteHTTPException  # type: ignore[attr-defined]
from fastapi.responses import JSONResponse, RedirectResponse

from topicrawl.errors import FolderBusyError, InputError, MissingExtraError, TopicrawlError
from topicrawl.hosting.hosted import NoCrawlError
from topicrawl.web.screens import here, is_from_script, screen, wording_for
from topicrawl.web.served import base_of

HANDLED = (TopicrawlError, StarletteHTTPException, RequestValidationError)
_STATUSES = {NoCrawlError: 404, InputError: 400, FolderBusyError: 409, MissingExtraError: 501}


def failure(request: Request, error: Exception) -> Response:
    status, message, headers = *_described(error), getattr(error, "headers", None)
    if status == 500 and not request.state.is_owner:  # The cause names places on this machine.
        message = "The crawl cannot be read just now. Try again later."
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    if isinstance(error, RequestValidationError):
        message = "One of the fields has a value that is not allowed. Check the numbers."
    if is_from_script(request):
        return JSONResponse({"error": wording_for(request).say(message)}, status, headers)
    if isinstance(error, NoCrawlError) and request.method == "GET":
        return RedirectResponse(f"{base_of(request)}/crawl" if request.state.served else "/crawls", 303)
    if status == 401:
        response = screen(request, "sign_in", back=here(request) if request.method == "GET" else "/")
    else:
        response = screen(request, "failure", message=message)
    response.status_code = status
    response.headers.update(headers or {})
    return response


def _described(error: Exception) -> tuple[int, str]:
    if isinstance(error, StarletteHTTPException):
        return error.status_code, "There is nothing at this address." if error.status_code == 404 else error.detail
    if isinstance(error, RequestValidationError):
        faults = [
            f"{[part for part in ('body', *own['loc']) if isinstance(part, str)][-1]}: {own['msg']}."
            for own in error.errors()[:5]
        ]
        return 422, " ".join(faults).encode(errors="replace").decode()
    status = next((own for kind, own in _STATUSES.items() if isinstance(error, kind)), 500)
    return status, str(error).encode(errors="replace").decode()
