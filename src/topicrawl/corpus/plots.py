"""Small plots as inline SVG. Their colours come from the page's style sheet."""

import math
from collections.abc import Mapping, Sequence
from html import escape

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 680, 280, 48, 20, 12, 44
_MAX_POINTS = 300


def lines(series: Mapping[str, Sequence[float]], title: str, x_label: str) -> str:
    """Shares from 0 to 1, over 1, 2, 3 and so on."""
    count = max(1, *map(len, series.values()))
    marks = []
    for number, values in enumerate(series.values()):
        places = sorted({*range(0, len(values), 1 + count // _MAX_POINTS), len(values) - 1} - {-1})
        points = " ".join(f"{_x((n + 1) / count):.1f},{_y(values[n]):.1f}" for n in places)
        marks.append(f'<polyline class="s{number}" points="{points}"/>')
    legend = " ".join(f'<span class="s{number}">{escape(name)}</span>' for number, name in enumerate(series))
    x_ticks = {tick / count: f"{tick:,}" for tick in _ticks(count)}
    return _figure(marks, x_ticks, {n / 4: f"{n / 4:.0%}" for n in range(5)}, title, x_label, legend)


def bars(counts: Sequence[int], title: str, x_label: str) -> str:
    """Over 0, 1, 2 and so on."""
    top, width = max(1, *counts), (_x(1) - _x(0)) / len(counts)
    marks = [
        f'<rect x="{_x(n / len(counts)) + 0.1 * width:.1f}" y="{_y(count / top):.1f}" width="{0.8 * width:.1f}" '
        f'height="{_y(0) - _y(count / top):.1f}"><title>{count}</title></rect>'
        for n, count in enumerate(counts)
    ]
    x_ticks = {(n + 0.5) / len(counts): str(n) for n in range(0, len(counts), 1 + len(counts) // 20)}
    return _figure(marks, x_ticks, {tick / top: str(tick) for tick in _ticks(top)}, title, x_label, "")


def _figure(
    marks: list[str], x_ticks: dict[float, str], y_ticks: dict[float, str], title: str, x_label: str, legend: str
) -> str:
    axes = [
        f'<text x="{_x(at):.1f}" y="{_y(0) + 18}" text-anchor="middle">{text}</text>' for at, text in x_ticks.items()
    ]
    for at, text in y_ticks.items():
        axes.append(f'<line x1="{_x(0)}" x2="{_x(1)}" y1="{_y(at):.1f}" y2="{_y(at):.1f}"/>')
        axes.append(f'<text x="{_LEFT - 6}" y="{_y(at) + 4:.1f}" text-anchor="end">{text}</text>')
    axes.append(f'<text x="{_x(0.5)}" y="{_HEIGHT - 4}" text-anchor="middle">{escape(x_label)}</text>')
    svg = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}">{"".join(axes + marks)}</svg>'
    return f"<figure><figcaption>{legend}</figcaption>{svg}</figure>"


def _ticks(top: int) -> range:
    power = 10 ** max(0, math.floor(math.log10(max(1, top / 6))))
    return range(0, top + 1, next(power * step for step in (1, 2, 5, 10) if 6 * power * step >= top))


def _x(share: float) -> float:
    return _LEFT + share * (_WIDTH - _LEFT - _RIGHT)


def _y(share: float) -> float:
    return _HEIGHT - _BOTTOM - share * (_HEIGHT - _TOP - _BOTTOM)
