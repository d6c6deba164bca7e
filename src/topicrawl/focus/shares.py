"""Shares a crawl's budget between its topics."""

# A topic's links gain this much in log odds at most, so one that has run dry does not waste its share on anything.
_MAX_BONUS = 10.0
_SLACK, _SLACK_SHARE = 1.0, 0.02  # The lag, in fetches, that is worth one unit.


class Shares:
    def __init__(self, spent: list[int]) -> None:
        """`spent` is the number of fetches made for each topic."""
        self.spent = spent

    def bonuses(self) -> list[float]:
        most = max(self.spent)
        return [min(_MAX_BONUS, (most - own) / (_SLACK + _SLACK_SHARE * most)) for own in self.spent]
