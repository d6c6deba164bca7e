"""Votes on results, and the history of searches with its switch."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from topicrawl.search.feedback.history import LoggedSearch
from topicrawl.web.actions import Asked, action
from topicrawl.web.routes.searching import Limit
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["History"])


class Vote(Asked):
    query: str
    url: str
    """Or a hit's key, which tells a record from the others of its page."""
    is_right: bool | None = None
    """Null takes the mark back."""


@dataclass(frozen=True, slots=True)
class CastVote:
    query: str
    url: str
    is_right: bool


class Switch(Asked):
    on: bool


@dataclass(frozen=True, slots=True)
class Log:
    is_on: bool
    sessions: list[list[LoggedSearch]]


@router.get("/history", include_in_schema=False)
def history_screen(request: Request, served: Serving) -> Response:
    return screen(request, "history", log=read_history(served, 30), votes=read_votes(served))


@router.get("/api/history")
def read_history(served: Serving, limit: Limit = 20) -> Log:
    """The latest search sessions."""
    return Log(served.corpus.history.is_on, served.corpus.history.sessions(limit))


@router.get("/api/votes")
def read_votes(served: Serving) -> list[CastVote]:
    """All votes on results."""
    return [CastVote(vote.query, vote.url, vote.is_right) for vote in served.corpus.history.all_votes()]


@action(router, "/votes")
def vote(served: Served, asked: Vote) -> str:
    """Say that a page is a right or a wrong answer to a query."""
    served.corpus.history.vote(asked.query, asked.url, is_right=asked.is_right)
    return {True: "Marked right.", False: "Marked wrong.", None: "It has no vote now."}[asked.is_right]


@action(router, "/history/switch")
def switch_history(served: Served, asked: Switch) -> str:
    """While the history is off, nothing is logged, and what was logged has no effect."""
    served.corpus.history.switch(on=asked.on)
    return "The history is on." if asked.on else "The history is off."


@action(router, "/history/erase", asks=lambda _: "Erase all searches, clicks and votes?")
def erase_history(served: Served, asked: Asked) -> str:
    """Delete all searches, clicks, votes and tags."""
    served.corpus.history.erase()
    return "The history is erased."
