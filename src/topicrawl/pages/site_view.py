"""The site's view of a block: where on the site's template it stands, and whether other pages say the same.

It is co-trained with the block model, and needs no labels. The model's choices on a sample of pages teach it what each
place holds. It then overrules the model where that was in doubt, and learns again from what both have chosen.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from topicrawl.pages.outline import STATED, Outline, Place, Standing

MIN_PAGES = 8
ROUNDS = 2
# Chosen on the training manuals and the yardstick's, with `benchmarks/fidelity.py --crawl`.
_MIN_PLACE_PAGES = 3  # A rarer place is judged as the one around it.
_PARENT_PAGES = 1.0  # What is known of the place around counts as so many pages.
_MIN_ODDS, _MAX_ODDS = 0.5, 2.5  # That the model's own choice counts for.
_MAX_SITE_ODDS = 4.0
_MIN_REPEATS, _MIN_REPEATED_SHARE = 5, 1 / 3


@dataclass(slots=True)
class _Tally:
    pages: int = 0
    content: float = 0.0
    """The sum, over those pages, of the share of blocks that are content."""


@dataclass(slots=True)
class SiteView:
    repeated: dict[int, float] = field(default_factory=dict)
    """For the key of each text that many pages have, the share of pages that have it."""
    tallies: dict[tuple[int, bool], _Tally] = field(default_factory=dict)
    """By a place's key, and by whether the text in it is repeated."""

    def choose(self, outline: Outline) -> tuple[list[bool], list[bool]]:
        """Which of a page's kept pieces are content by both views, and which of its spare ones."""
        chances = {is_repeated: self._chances(outline, is_repeated) for is_repeated in (False, True)}

        def is_content(standing: Standing, was_kept: bool) -> bool:
            if abs(standing.odds) == STATED or not self.tallies:
                return was_kept
            sign, chance = 1 if was_kept else -1, chances[standing.key in self.repeated][standing.place]
            by_site = math.log((chance + 1e-9) / (1 - chance + 1e-9))
            by_model = sign * min(_MAX_ODDS, max(_MIN_ODDS, sign * standing.odds))
            return by_model + max(-_MAX_SITE_ODDS, min(_MAX_SITE_ODDS, by_site)) > 0

        kept = [is_content(standing, True) for standing in outline.kept]
        return kept, [is_content(spare.standing, False) for spare in outline.spare]

    def holds_own_text(self, place: Place) -> bool:
        """Whether pages have content there that is theirs alone."""
        tally = self.tallies.get((place.key, False))
        return tally is not None and tally.content >= _MIN_PLACE_PAGES

    def _chances(self, outline: Outline, is_repeated: bool) -> list[float]:
        """For each of a page's places, that such text in it is content."""
        chances: list[float] = []
        for place in outline.places:
            chance = chances[place.parent] if chances else 0.5
            tally = self.tallies.get((place.key, is_repeated))
            if tally and chances:
                chance = (tally.content + _PARENT_PAGES * chance) / (tally.pages + _PARENT_PAGES)
            chances.append(chance)
        return chances


def learn_site(sample: Sequence[Outline], rounds: int = ROUNDS) -> SiteView:
    """From some distinct pages of one site. With too few, the view has no opinion."""
    if len(sample) < MIN_PAGES:
        return SiteView()
    pages = Counter(key for outline in sample for key in {standing.key for standing in _standings(outline)})
    least = max(_MIN_REPEATS, _MIN_REPEATED_SHARE * len(sample))
    view = SiteView({key: count / len(sample) for key, count in pages.items() if count >= least})
    for _ in range(rounds):
        tallies: dict[tuple[int, bool], _Tally] = defaultdict(_Tally)
        for outline in sample:
            _add_page(tallies, outline, view)
        view.tallies = {place: tally for place, tally in tallies.items() if tally.pages >= _MIN_PLACE_PAGES}
    return view


def _standings(outline: Outline) -> list[Standing]:
    return [*outline.kept, *(spare.standing for spare in outline.spare)]


def _add_page(tallies: dict[tuple[int, bool], _Tally], outline: Outline, view: SiteView) -> None:
    """A block counts for its place and for all those around that."""
    kept, spare = view.choose(outline)
    labelled = list(zip(_standings(outline), kept + spare, strict=True))
    for is_repeated in False, True:
        blocks, content = [place.left_out for place in outline.places], [0] * len(outline.places)
        for standing, is_content in labelled:
            if (standing.key in view.repeated) == is_repeated:
                blocks[standing.place] += 1
                content[standing.place] += is_content
        for number in range(len(blocks) - 1, 0, -1):
            place = outline.places[number]
            if blocks[number]:
                blocks[place.parent] += blocks[number]
                content[place.parent] += content[number]
                tally = tallies[place.key, is_repeated]
                tally.pages += 1
                tally.content += content[number] / blocks[number]
