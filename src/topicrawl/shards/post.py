"""Carries letters and lessons between the shards. It keeps nothing that the shards could not send again."""

from collections import deque

from topicrawl.focus.link_scorer import REMEMBERED
from topicrawl.shards.messages import Order, Report
from topicrawl.store.outbox import Letter


class Post:
    def __init__(self, count: int) -> None:
        self._shards = range(count)
        self._held: list[list[tuple[int, Letter]]] = [[] for _ in self._shards]  # Until its shard has committed it.
        self._sent = [0] * count  # How many of those.
        self._last_numbers = [0] * count  # By sender.
        self._taken: list[dict[int, int]] = [{} for _ in self._shards]
        self._delivered: list[dict[int, int]] = [{} for _ in self._shards]  # What each sender has yet to be told.
        self._lessons: list[list[bytes]] = [[] for _ in self._shards]
        self._recent_lessons: deque[tuple[int, bytes]] = deque(maxlen=REMEMBERED)
        self.bytes_carried = 0

    @property
    def is_under_way(self) -> bool:
        return any(self._held)

    @property
    def backlog(self) -> int:
        return max(map(len, self._held))

    def take(self, shard: int, report: Report) -> None:
        for letter in report.letters:
            if letter.number <= self._taken[letter.shard].get(shard, 0):
                self._delivered[shard][letter.shard] = self._taken[letter.shard][shard]
            elif letter.number > self._last_numbers[shard]:
                self._last_numbers[shard] = letter.number
                self._held[letter.shard].append((shard, letter))
                self.bytes_carried += len(letter.text)
        for lesson in report.lessons:
            self._recent_lessons.append((shard, lesson))
            for other in set(self._shards) - {shard}:
                self._lessons[other].append(lesson)
        if report.taken != self._taken[shard]:
            self._note_taken(shard, report.taken)

    def restart(self, shard: int) -> None:
        """Its new life gets again what the last one had not committed, and what that had learnt from others."""
        self._sent[shard] = 0
        self._lessons[shard] = [lesson for sender, lesson in self._recent_lessons if sender != shard]

    def fill(self, shard: int, order: Order) -> None:
        order.letters, self._sent[shard] = self._held[shard][self._sent[shard] :], len(self._held[shard])
        order.lessons, self._lessons[shard] = self._lessons[shard], []
        order.delivered, self._delivered[shard] = self._delivered[shard], {}
        self.bytes_carried += sum(map(len, order.lessons))

    def _note_taken(self, shard: int, taken: dict[int, int]) -> None:
        def pending(letters: list[tuple[int, Letter]]) -> list[tuple[int, Letter]]:
            return [(sender, letter) for sender, letter in letters if letter.number > taken.get(sender, 0)]

        for sender, number in taken.items() - self._taken[shard].items():
            self._delivered[sender][shard] = number
        self._taken[shard] = taken
        sent = pending(self._held[shard][: self._sent[shard]])
        self._held[shard] = sent + pending(self._held[shard][self._sent[shard] :])
        self._sent[shard] = len(sent)
