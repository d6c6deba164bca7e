"""Tells an outage from a change: much of a site, or of the whole crawl, changes in the same way at once.

Pages that are lost in different ways add up too, since a site that is down need not fail alike on every page.
"""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from topicrawl.pipeline.symptoms import Shingles, are_alike, shingles_of
from topicrawl.store.recrawls import Suspect, Symptom, SymptomKind

CONFIRMING_SIGHTINGS = 3
"""What so many refreshes in a row have found is accepted."""
_LONG_RUN = 20  # Pages in a row, as when a site goes down in the midst of a refresh.
_LONG_RUN_OF_ONE_TEXT = 5  # Pages do go by the dozen, but they seldom all come to say the same.
_MAX_NOTICES = 20  # That a new text is compared with. An outage's notice is among those that were seen last.
_QUOTED_WORDS = 8
_PHRASES = {
    SymptomKind.GONE: "were not found",
    SymptomKind.REDIRECT: "redirect elsewhere",
    SymptomKind.TEMPORARY_REDIRECT: "redirect elsewhere for now",
    SymptomKind.TEXT: "have lost their text",
    SymptomKind.BLANK: "are blank",
    SymptomKind.NOINDEX: "say noindex",
    SymptomKind.ROBOTS: "are forbidden by robots.txt",
}
_PHRASES_OF_ALIKE = _PHRASES | {
    SymptomKind.REDIRECT: "redirect to {}",
    SymptomKind.TEMPORARY_REDIRECT: "redirect for now to {}",
    SymptomKind.TEXT: 'all have the same new text ("{}")',
}


def _much_of(pages: int) -> int:
    """By judgement: over a third. Where pages are few, so that chance does more, it takes more, up to all."""
    return min(pages, 2 + pages // 3)


def _is_confirmed(symptom: Symptom, sightings: int) -> bool:
    """A redirect that calls itself temporary never is."""
    return sightings >= CONFIRMING_SIGHTINGS and symptom.kind != SymptomKind.TEMPORARY_REDIRECT


class Group(NamedTuple):
    host: int
    symptom: Symptom


class OutageWatch:
    """Only URLs that have a stored page are evidence. The others share the fate of those with the same symptom."""

    def __init__(self, checked: Counter[int], unchecked: Counter[int]) -> None:
        """The stored pages of each host that this refresh has had an answer for, and those that it has yet to."""
        self._checked = checked
        self._all_checked = checked.total()
        self._planned = checked + unchecked
        self._all_planned = self._planned.total()
        self._suspect_pages: Counter[int] = Counter()
        self._counts: Counter[Group] = Counter()
        self._counts_anywhere: Counter[Symptom] = Counter()
        self._runs: dict[Group, tuple[int, int]] = {}  # The last page's place, and the length.
        self._long_runs: set[Group] = set()
        self._losses: defaultdict[int, Counter[SymptomKind]] = defaultdict(Counter)  # By host.
        self._lossy: set[Group] = set()
        self._confirmed: dict[Group, None] = {}
        self._notices: OrderedDict[Symptom, Shingles] = OrderedDict()
        self._held: dict[Group, dict[int, Suspect]] = {}

    def note_check(self, host: int) -> int:
        """Of a stored page. Returns its place among its host's."""
        self._checked[host] += 1
        self._all_checked += 1
        return self._checked[host]

    def note_return(self, host: int) -> None:
        """A URL that had no page has one now, which speaks for its site as a page that is unchanged does."""
        self._planned[host] += 1
        self._all_planned += 1
        self.note_check(host)

    def same_as_seen(self, symptom: Symptom) -> Symptom:
        """A text that is nearly a notice which was seen before counts as that one."""
        if symptom.kind != SymptomKind.TEXT:
            return symptom
        shingles = shingles_of(symptom.subject)
        known = self._notice_like(shingles) or symptom
        self._notices.setdefault(known, shingles)
        self._notices.move_to_end(known)
        if len(self._notices) > _MAX_NOTICES:
            self._notices.popitem(last=False)
        return known

    def hold(self, suspect: Suspect) -> None:
        group = Group(suspect.host, suspect.symptom)
        self._held.setdefault(group, {})[suspect.id] = suspect
        if suspect.place is None:
            return
        self._suspect_pages[group.host] += 1
        self._counts[group] += 1
        self._counts_anywhere[group.symptom] += 1
        if suspect.is_loss or self._counts[group] > 1:
            self._losses[group.host][group.symptom.kind] += 1
            self._lossy.add(group)
        last_place, length = self._runs.get(group, (0, 0))
        length = length + 1 if suspect.place == last_place + 1 else 1
        self._runs[group] = suspect.place, length
        if length >= (_LONG_RUN_OF_ONE_TEXT if group.symptom.kind == SymptomKind.TEXT else _LONG_RUN):
            self._long_runs.add(group)

    def is_outage(self, group: Group) -> bool:
        """By the pages that have been checked so far."""
        return self._are_many_alike(group) or (group in self._lossy and self._has_lost_much(group.host))

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def is_part_of_outage(self, host: int, symptom: Symptom) -> bool:
        """For a URL that is fetched for the first time."""
        if symptom.kind == SymptomKind.TEXT:
            symptom = self._notice_like(shingles_of(symptom.subject)) or symptom
        return (group := Group(host, symptom)) in self._held and self.is_outage(group)

    def release_certain(self) -> Iterator[Suspect]:
        """Those that are no outage, whatever the pages still to be checked will show."""
        if 1 + self._all_planned - self._all_checked < _much_of(self._all_planned):
            yield from self._release_all_but(self._may_become_outage)

    def release_all_but_outages(self) -> Iterator[Suspect]:
        return self._release_all_but(self.is_outage)

    def release_outages(self, *, is_accepted: bool) -> Iterator[Suspect]:
        """All if the user accepts them, else those confirmed."""
        for group, held in list(self._held.items()):
            for suspect in list(held.values()):
                if is_accepted:
                    yield held.pop(suspect.id)
                elif _is_confirmed(group.symptom, suspect.sightings):
                    self._confirmed[group] = None
                    yield held.pop(suspect.id)
            if not held:
                del self._held[group]

    def count_held(self) -> int:
        return sum(map(len, self._held.values()))

    @property
    def is_nearly_confirmed(self) -> bool:
        """Whether the next refresh would accept some of what is held."""
        return any(
            _is_confirmed(group.symptom, suspect.sightings + 1)
            for group, held in self._held.items()
            for suspect in held.values()
        )

    def describe_held(self, host_names: Mapping[int, str]) -> list[str]:
        return self._describe(self._held, host_names)

    def describe_confirmed(self, host_names: Mapping[int, str]) -> list[str]:
        return self._describe(self._confirmed, host_names)

    def _describe(self, groups: Iterable[Group], host_names: Mapping[int, str]) -> list[str]:
        outages = [group for group in groups if self._counts[group] and self.is_outage(group)]
        by_symptom: dict[Symptom, list[int]] = {}
        for group in filter(self._are_many_alike, outages):
            by_symptom.setdefault(group.symptom, []).append(group.host)
        found = []
        for symptom, hosts in by_symptom.items():
            place = host_names[hosts[0]] + (f" and {len(hosts) - 1:,} more" if len(hosts) > 1 else "")
            count = sum(self._counts[Group(host, symptom)] for host in hosts)
            checked = sum(self._checked[host] for host in hosts)
            subject = " ".join(symptom.subject.split()[:_QUOTED_WORDS])[:200]
            found.append(f"{place}: {count:,} of {checked:,} pages {_PHRASES_OF_ALIKE[symptom.kind].format(subject)}")
        for host in sorted({group.host for group in outages}.difference(*by_symptom.values())):
            ways = ", ".join(f"{count:,} {_PHRASES[kind]}" for kind, count in self._losses[host].most_common())
            found.append(f"{host_names[host]}: of {self._checked[host]:,} pages, {ways}")
        return found

    def _are_many_alike(self, group: Group) -> bool:
        # One page is enough where it is all that was checked of a larger site, or of the whole crawl. But one new text
        # is only a new text.
        least_anywhere = 2 if group.symptom.kind == SymptomKind.TEXT else 1
        least = least_anywhere if self._planned[group.host] > 1 else 2
        return (
            self._counts[group] >= max(least, _much_of(self._checked[group.host]))
            or self._counts_anywhere[group.symptom] >= max(least_anywhere, _much_of(self._all_checked))
            or group in self._long_runs
        )

    def _has_lost_much(self, host: int) -> bool:
        is_a_site = self._planned[host] > 1 or self._all_planned == 1
        return is_a_site and self._losses[host].total() >= _much_of(self._checked[host])

    def _notice_like(self, shingles: Shingles) -> Symptom | None:
        return next((notice for notice, other in self._notices.items() if are_alike(shingles, other)), None)

    def _may_become_outage(self, group: Group) -> bool:
        planned = self._planned[group.host]
        left = planned - self._checked[group.host]
        is_running = left > 0 and self._runs.get(group, (-1, 0))[0] == self._checked[group.host]
        most_anywhere = self._counts_anywhere[group.symptom] + self._all_planned - self._all_checked
        return (
            is_running
            or self.is_outage(group)
            or (group in self._lossy and self._losses[group.host].total() + left >= _much_of(planned))
            or self._counts[group] + left >= max(2, _much_of(planned))
            or most_anywhere >= _much_of(self._all_planned)
        )

    def _release_all_but(self, is_outage: Callable[[Group], bool]) -> Iterator[Suspect]:
        """Where no page is as it was, the odd ones out are part of the outage, as a front page with its notice is."""
        outages = set(filter(is_outage, self._held))
        down = {host for host, _ in outages if self._suspect_pages[host] == self._checked[host] > 0}
        for group in [group for group in self._held if group not in outages]:
            if not (group.host in down and self._counts[group]):
                yield from self._release(group)

    def _release(self, group: Group) -> Iterator[Suspect]:
        if group.symptom.kind == SymptomKind.TEXT and self._counts_anywhere[group.symptom] <= 1:
            # A site that is rewritten has as many texts as pages, and they need not be remembered.
            del self._counts[group], self._counts_anywhere[group.symptom]
            self._runs.pop(group, None)
            self._lossy.discard(group)
        yield from self._held.pop(group).values()
