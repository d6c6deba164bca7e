"""Which transformers a crawl's search uses. It uses none unless it is asked to, as they have to be downloaded."""

import os
from dataclasses import astuple, dataclass
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.search.transformers.running import Transformer, load
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder
from topicrawl.store.state import FeedbackState

VARIABLE = "TOPICRAWL_SEARCH_MODELS"
"""With "on", a crawl that has made no choice uses the defaults."""


@dataclass(frozen=True, slots=True)
class Choice:
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"


@dataclass(frozen=True, slots=True)
class Models:
    embedder: Transformer
    reranker: Transformer
    english_only: tuple[Transformer, ...]
    """The defaults are. One that the user has named is taken to know their corpus's language."""


def chosen(folder: Folder) -> Choice | None:
    with open_feedback(folder) as db:
        names = FeedbackState(db).search_models
    if names is None:
        return Choice() if os.environ.get(VARIABLE, "").lower() == "on" else None
    return Choice(*names) if names else None


def choose(folder: Folder, is_on: bool, embedder: str | None, reranker: str | None) -> None:
    """Nothing is stored unless both models load."""
    choice = None
    if is_on:
        before = chosen(folder) or Choice()
        choice = Choice(_lasting(embedder) or before.embedder, _lasting(reranker) or before.reranker)
        loaded(choice)
    with open_feedback(folder, to_write=True) as db:
        FeedbackState(db).search_models = list(astuple(choice)) if choice else []


def loaded(choice: Choice) -> Models:
    embedder, reranker = load(choice.embedder), load(choice.reranker)
    if embedder.is_reranker:
        raise InputError(f"{choice.embedder} scores pairs, and makes no vectors. Give it as --reranker.")
    if not reranker.is_reranker:
        raise InputError(f"{choice.reranker} gives no single score. As --reranker, give a cross-encoder.")
    return Models(embedder, reranker, tuple(load(name) for name in astuple(choice) if name in astuple(Choice())))


def _lasting(name: str | None) -> str | None:
    """A folder's name must hold in any working directory."""
    return str(path.resolve()) if name and (path := Path(name).expanduser()).is_dir() else name
