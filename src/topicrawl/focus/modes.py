"""The ways to rank links. This is apart from the scorer, which takes long to import."""

from typing import Literal

Focus = Literal["learned", "soft", "hard", "none"]
