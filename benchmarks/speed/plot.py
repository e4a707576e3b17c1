"""The ratios as an SVG picture: a bar each from 1, on a logarithmic axis."""

import math
from html import escape
from pathlib import Path

from benchmarks.report import Figure

_WIDTH, _LABELS, _ROW, _TOP = 900, 470, 24, 44
_LOWEST, _HIGHEST = -3, 3
"""Powers of 2."""
_MET, _SHORT, _PLAIN = "#2a7d4f", "#c0392b", "#7f8c9a"


def _x(ratio: float) -> float:
    share = (min(max(math.log2(ratio), _LOWEST), _HIGHEST) - _LOWEST) / (_HIGHEST - _LOWEST)
    return round(_LABELS + share * (_WIDTH - _LABELS - 40), 1)


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def write_plot(figures: list[Figure], path: Path) -> None:
    bottom = _TOP + _ROW * len(figures)
    title = "Above 1, lipisearch is ahead. A black mark is a target."
    shapes = ['<rect width="100%" height="100%" fill="white"/>', _text(10, 24, title, "start")]
    for tick in (2.0**power for power in range(_LOWEST, _HIGHEST + 1)):
        shapes.append(f'<path d="M{_x(tick)} {_TOP}V{bottom}" stroke="#ddd"/>')
        shapes.append(_text(_x(tick), bottom + 16, f"{tick:g}×", "middle"))
    for place, (name, value, _, target, *_) in enumerate(figures):
        y, (left, right) = _TOP + _ROW * place, sorted([_x(1), _x(value)])
        colour = _PLAIN if target is None else _MET if value >= target else _SHORT
        size = f'width="{right - left:.1f}" height="16"'
        shapes.append(f'<rect x="{left}" y="{y + 4}" {size} fill="{colour}"/>')
        if target:
            shapes.append(f'<path d="M{_x(target)} {y + 1}v22" stroke="black" stroke-width="2"/>')
        shapes.append(_text(_LABELS - 10, y + 16, name.replace("`", ""), "end"))
        shapes.append(_text(max(right, _x(target or 1)) + 6, y + 16, f"{value:.2f}", "start"))
    box = f'viewBox="0 0 {_WIDTH} {bottom + 28}" font-family="sans-serif" font-size="12"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {box}>', *shapes, "</svg>\n"]
    path.write_text("\n".join(lines), encoding="utf-8")
