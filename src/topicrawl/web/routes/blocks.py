"""Correcting the labels of a page's blocks, and co-training the block model on the corrections."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from topicrawl.corpus.teaching import corrections_in
from topicrawl.corpus.writers import writing_to
from topicrawl.errors import InputError
from topicrawl.models.drafts import replacing
from topicrawl.pages.labels import LABELS
from topicrawl.pages.training.corrections import Corrections, corrections_of, write_corrections
from topicrawl.web.actions import Asked, Outcome, action
from topicrawl.web.routes.searching import Limit
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Teach"])
_UNKNOWN = "?"


class Labelling(Asked):
    url: str
    labels: list[str]
    """One for each block, or "?". With none, the page's corrections are forgotten."""


@dataclass(frozen=True, slots=True)
class LabelledBlock:
    text: str
    label: str
    """The user's, if the page has been corrected."""


@dataclass(frozen=True, slots=True)
class LabelledPage:
    url: str
    title: str
    blocks: list[LabelledBlock]


@router.get("/teach/blocks", include_in_schema=False)
def blocks_screen(request: Request, served: Serving, url: str = "") -> Response:
    if url:
        return screen(request, "blocks", page=read_blocks(served, url), labels=[*LABELS, _UNKNOWN])
    corrected = list(_corrected(served))
    summary = served.summaries.latest(("to label", len(corrected)), lambda _: pages_to_label(served, 5))
    wanted = [url for url in summary.value or () if url not in corrected]
    values = {"can_undo": served.folder.adapted_model.exists(), "is_counting": not summary.is_fresh}
    return screen(request, "adapting", wanted=wanted, corrected=corrected, **values)


@router.get("/api/blocks/wanted")
def pages_to_label(served: Serving, limit: Limit = 10) -> list[str]:
    """The pages that the model is least sure of, among those that have not been corrected."""
    done = _corrected(served)
    return [url for url in served.corpus.pages_to_label(limit + len(done)) if url not in done][:limit]


@router.get("/api/blocks")
def read_blocks(served: Serving, url: str) -> LabelledPage:
    """A page's blocks and their labels."""
    page = served.corpus.extract(url)
    saved = _corrected(served).get(str(page.url))
    said = saved.labels_for(page.blocks) if saved else [block.label for block in page.blocks]
    blocks = [LabelledBlock(b.text, label or _UNKNOWN) for b, label in zip(page.blocks, said, strict=True)]
    return LabelledPage(str(page.url), page.title, blocks)


@action(router, "/blocks")
def label_blocks(served: Served, asked: Labelling) -> str:
    """Save the labels of a page's blocks in the crawl's labels.txt."""
    page, pages = served.corpus.extract(asked.url), _corrected(served)
    if (asked.labels and len(asked.labels) != len(page.blocks)) or set(asked.labels) - {*LABELS, _UNKNOWN}:
        raise InputError(
            f"Give one label for each of the page's {len(page.blocks)} blocks: {', '.join(LABELS)}."
            " A question mark stands for one that you do not know."
        )
    labels = [None if label == _UNKNOWN else label for label in asked.labels]
    pages[str(page.url)] = corrections_of(str(page.url), zip(labels, page.blocks, strict=False))
    kept, path = [own for own in pages.values() if any(label for label, _ in own.lines)], served.folder.labels
    with writing_to(path):
        if kept:
            with replacing(path) as draft:
                draft.write_text(write_corrections(kept), encoding="utf-8")
        else:
            path.unlink(missing_ok=True)
    return "The labels are saved." if asked.labels else "The labels are forgotten."


@action(router, "/blocks/adapt")
def adapt_model(served: Served, asked: Asked) -> Outcome:
    """Co-train the block model on the saved labels. If that does no harm, read all pages anew with it."""
    if len(_corrected(served)) < 2:
        raise InputError(
            "Teaching needs 2 corrected pages, so that each can test what the other teaches. Correct more."
        )
    folder = served.folder.path.resolve()
    model = served.folder.adapted_model.resolve()
    adapt = ["blocks", "adapt", folder, served.folder.labels.resolve(), "--to", model]
    served.jobs.start("adaptation", adapt, ["reread", folder, "--model", model])
    return Outcome("Co-training has started.", is_told=False)


@action(router, "/blocks/undo")
def undo_adapting(served: Served, asked: Asked) -> Outcome:
    """Read all pages anew with the block model that the crawl had before its latest."""
    served.jobs.start("adaptation", ["reread", served.folder.path.resolve(), "--model", "previous"])
    return Outcome("The pages are being read with the previous model.", f"{served.base}/teach/blocks", is_told=False)


def _corrected(served: Served) -> dict[str, Corrections]:
    return {own.url: own for own in corrections_in(served.folder.labels)} if served.folder.labels.exists() else {}
