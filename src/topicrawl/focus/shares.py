"""Shares a crawl's budget between its topics."""

# A topic's links gain this much in log odds at most, so one that has run dry does not waste its share on anything.
_MAX_BONUS = 10.0
_FAIR_TRIAL = 10  # Fetches. Before it has had them, nothing shows that a topic is dry, however its links look.
_SLACK, _SLACK_SHARE = 1.0, 0.02  # The lag, in fetches, that is worth one unit.


class Shares:
    def __init__(self, spent: list[int]) -> None:
        """`spent` is the number of fetches made for each topic."""
        self.spent = spent

    def bonuses(self) -> list[float]:
        most = max(self.spent)
        lags = [(most - spent) / (_SLACK + _SLACK_SHARE * most) for spent in self.spent]
        return [
            lag if spent < _FAIR_TRIAL else min(_MAX_BONUS, lag) for spent, lag in zip(self.spent, lags, strict=True)
        ]
