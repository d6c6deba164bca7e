"""What is stored about the sites themselves: their robots.txt files and their cookies."""

import sqlite3

from topicrawl.net.cookies import MAX_COOKIES_A_SITE, SetCookie
from topicrawl.net.messages import Response
from topicrawl.urls.scope import site_of


class SiteTables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def robots(self, origin: str) -> tuple[str, float] | None:
        """The text of an origin's robots.txt, and when it was fetched."""
        row = self._db.execute("SELECT text, fetched_at FROM robots WHERE origin = ?", [origin]).fetchone()
        return (row[0], row[1]) if row else None

    def set_robots(self, origin: str, text: str, fetched_at: float) -> None:
        self._db.execute("INSERT OR REPLACE INTO robots VALUES (?, ?, ?)", [origin, text, fetched_at])

    def expire_robots(self) -> None:
        self._db.execute("UPDATE robots SET fetched_at = 0")
        self._db.execute("UPDATE reservations SET fetched_at = 0")

    def cookies(self, site: str) -> list[SetCookie]:
        query = "SELECT url, header, received_at FROM cookies WHERE site = ? ORDER BY rowid"
        return [SetCookie(*row) for row in self._db.execute(query, [site])]

    def add_cookies(self, response: Response) -> None:
        cookies = [
            SetCookie(response.url, v, response.fetched_at) for name, v in response.headers if name == "set-cookie"
        ]
        if not cookies:
            return
        site = site_of(response.url)
        rows = [(site, cookie.identity, cookie.url, cookie.header, cookie.received_at) for cookie in cookies]
        self._db.executemany("INSERT OR REPLACE INTO cookies VALUES (?, ?, ?, ?, ?)", rows)
        oldest = f"SELECT rowid FROM cookies WHERE site = ? ORDER BY rowid DESC LIMIT -1 OFFSET {MAX_COOKIES_A_SITE}"
        self._db.execute(f"DELETE FROM cookies WHERE rowid IN ({oldest})", [site])
