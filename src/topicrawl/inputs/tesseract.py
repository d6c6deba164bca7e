"""Reads the picture of a page with the Tesseract program, if that is installed."""

import os
import re
import shutil
import subprocess
from functools import cached_property
from html import escape
from statistics import fmean

from lxml import html

from topicrawl.models.long_jobs import note_step
from topicrawl.pages.formats import ScanError
from topicrawl.pages.pdf.pieces import Piece

_SECONDS_A_RUN = 25
_MAX_LANGUAGES = 3  # Each makes it slower.
_MIN_CONFIDENCE = 55  # Of 100. Print in a script that it lacks, and a photograph, give about 30.
_BODY_SIZE, _MIN_HEADING = 10, 1.3  # Its sizes waver from line to line, so only a much larger one counts.
_SCRIPTS = {
    "Latin": "eng fra deu spa por ita nld pol tur vie ind",
    "Devanagari": "hin eng mar nep san",
    "Bengali": "ben eng asm",
    "Tamil": "tam eng",
    "Telugu": "tel eng",
    "Kannada": "kan eng",
    "Malayalam": "mal eng",
    "Gujarati": "guj eng",
    "Gurmukhi": "pan eng",
    "Cyrillic": "rus eng ukr bul srp",
    "Arabic": "ara urd fas eng",
    "Han": "chi_sim chi_tra eng",
    "Japanese": "jpn eng",
    "Korean": "kor eng",
    "Thai": "tha eng",
    "Greek": "ell eng",
    "Hebrew": "heb eng",
}
_SCRIPT = re.compile(r"Script: (\w+)")
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")


def find_tesseract() -> str | None:
    """Its installer for Windows does not put it on the PATH."""
    on_windows = os.path.join(os.environ.get("PROGRAMFILES", ""), "Tesseract-OCR", "tesseract.exe")  # noqa: PTH118
    return shutil.which("tesseract") or (shutil.which(on_windows) if "PROGRAMFILES" in os.environ else None)


class Tesseract:
    """For one document."""

    def __init__(self) -> None:
        self._languages: list[str] = []

    def __call__(self, picture: bytes) -> list[Piece]:
        languages = self._languages or self._languages_for(picture)
        layout = "1" if "osd" in self._installed else "3"  # The first also finds which way is up.
        found = self._run(["-", "-", "--dpi", "300", "--psm", layout, "-l", "+".join(languages), "hocr"], picture)
        pieces = _pieces_in(found) if found else []
        self._languages = languages if pieces else []
        return pieces

    @property
    def advice(self) -> str:
        languages = ", ".join(name for name in self._installed if name != "osd")[:100]
        return f"Tesseract found no text in it. It has these languages: {languages}"

    @cached_property
    def _installed(self) -> list[str]:
        return self._run(["--list-langs"], b"").decode(errors="replace").splitlines()[1:]

    def _languages_for(self, picture: bytes) -> list[str]:
        """All that are installed, or if those are many, the ones of its script."""
        installed = [
            name for name in self._installed if name.partition("_")[0].isalpha() and name not in ("osd", "equ", "snum")
        ]
        if not installed:
            raise ScanError("Tesseract has no language installed")
        if len(installed) <= _MAX_LANGUAGES:
            return installed
        script = _SCRIPT.search(self._run(["-", "-", "--dpi", "300", "--psm", "0"], picture).decode(errors="replace"))
        wanted = _SCRIPTS.get(script[1] if script else "", "eng hin").split()
        return ([name for name in wanted if name in installed] or installed)[:_MAX_LANGUAGES]

    def _run(self, arguments: list[str], given: bytes) -> bytes:
        """Nothing if it fails, which costs that page."""
        if not (program := find_tesseract()):
            raise ScanError("reading scans needs Tesseract")
        note_step()
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # The readers fill the cores already.
        try:
            return subprocess.run(
                [program, *arguments],
                input=given,
                capture_output=True,
                env=environment,
                timeout=_SECONDS_A_RUN,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return b""


def _pieces_in(hocr: bytes) -> list[Piece]:
    """Tesseract has found the order and the paragraphs. They are laid out anew, one under another."""
    pieces: list[Piece] = []
    confidences, y = [], 0.0
    paragraphs = [list(paragraph) for paragraph in html.fromstring(hocr).find_class("ocr_par")]
    sizes = sorted(_property(line, "x_size") for lines in paragraphs for line in lines)
    for lines in filter(None, paragraphs):
        usual = sizes[len(sizes) // 2]
        size = fmean(_property(line, "x_size") for line in lines)
        size = round(_BODY_SIZE * size / usual) if size > _MIN_HEADING * usual > 0 else _BODY_SIZE
        confidences += [_property(word, "x_wconf") for line in lines for word in line]
        text = _BROKEN_WORD.sub("", "\n".join(" ".join(line.text_content().split()) for line in lines))
        if text := " ".join(text.split()):
            y -= 3 * size
            pieces.append(Piece(text, escape(text), size, 0.0, 1.0, y, len(pieces)))
    return pieces if confidences and fmean(confidences) >= _MIN_CONFIDENCE else []


def _property(node: html.HtmlElement, name: str) -> float:
    return float(found[1]) if (found := re.search(rf"\b{name} ([\d.]+)", node.get("title", ""))) else 0.0
