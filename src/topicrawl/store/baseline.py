"""What was kept when the latest refresh began, and how the corpus differs from that."""

import sqlite3
from typing import Literal

ChangeKind = Literal["added", "changed", "removed"]
_KEPT = "SELECT id, content_hash || title AS version FROM pages CROSS JOIN urls USING (id) WHERE reason = 'kept'"
_DIFFERENCES = f"""
    SELECT id, iif(baseline.version IS NULL, 'added', 'changed') FROM ({_KEPT}) AS now LEFT JOIN baseline USING (id)
    WHERE baseline.version IS NOT now.version
    UNION ALL SELECT id, 'removed' FROM baseline CROSS JOIN urls USING (id) WHERE reason != 'kept' ORDER BY 1
"""


def take_baseline(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM baseline")
    db.execute(f"INSERT INTO baseline {_KEPT}")


def differences(db: sqlite3.Connection) -> dict[int, ChangeKind]:
    """By the URL's id."""
    return dict(db.execute(_DIFFERENCES))
