"""Who may do what. The owner may do anything; a visitor may search and read."""

import ipaddress
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from topicrawl.errors import InputError
from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import hostname_of, parse_typed, resolve

_SHORTEST_TOKEN, _MAX_SESSIONS = 12, 100
_OF_PROXIES = ("forwarded", "x-forwarded-for", "x-real-ip")


@dataclass(frozen=True, slots=True)
class Access:
    names: frozenset[str]
    token: str | None
    """With none, whoever reaches the app directly is its owner."""
    is_search_only: bool
    logs_visitors: bool
    cookie: str
    """Its name has the port in it, as browsers share cookies between a host's ports."""
    sessions: list[str] = field(default_factory=list)
    """The cookies of the browsers that are signed in. They end with the server."""

    def begin_session(self) -> str:
        self.sessions.append(session := secrets.token_urlsafe())
        del self.sessions[:-_MAX_SESSIONS]
        return session

    def end_session(self, cookies: Mapping[str, str]) -> None:
        with suppress(ValueError):
            self.sessions.remove(cookies.get(self.cookie, ""))

    def knows_host(self, host: str) -> bool:
        """A stranger can point their own name at this machine, and so make its pages theirs, but not an address."""
        name = hostname_of(url).strip("[]").rstrip(".") if (url := resolve(f"http://{host}")) else ""
        return "@" not in host and (name in self.names or is_address(name))

    def is_token(self, given: str) -> bool:
        return self.token is not None and _is_same(given, self.token)

    def is_owner(self, headers: Mapping[str, str], cookies: Mapping[str, str]) -> bool:
        if self.token is None:
            return not self.is_search_only and not any(name in headers for name in _OF_PROXIES)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and self.is_token(given.strip())
        return has_token or any(_is_same(cookies.get(self.cookie, ""), session) for session in self.sessions)


def access_for(
    bound: Any, host: str, allowed: Sequence[str], token: str | None, is_search_only: bool, logs_visitors: bool
) -> Access:
    """`bound` is the socket's address. A host name on loopback means a proxy, so it too calls for a token."""
    if token is not None and not (len(token) >= _SHORTEST_TOKEN and all("!" <= own <= "~" for own in token)):
        raise InputError(
            f"A token needs {_SHORTEST_TOKEN} or more letters, digits or signs of ASCII. Give a longer one."
        )
    names = {"localhost", host.lower(), *(hostname_of(parse_typed(name)).rstrip(".") for name in allowed)}
    is_private = ipaddress.ip_address(bound[0]).is_loopback and not allowed
    token = None if is_search_only else token or (None if is_private else secrets.token_hex(16))
    return Access(frozenset(names), token, is_search_only, logs_visitors, f"topicrawl_owner_{bound[1]}")


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
