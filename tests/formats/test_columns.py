import sys

import pytest

from lipisearch.formats.columns import padded, width_of


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("rain", 4),
        ("किताब", 5),
        ("क्षत्रिय", 6),
        ("தமிழ்", 4),
        ("اُردُو", 4),
        ("中文", 4),
        ("र्\u200dय", 2),
    ],
)
def test_widths_are_those_of_wcwidth(text, cells):
    assert width_of(text) == cells
    assert width_of(padded(text, 8)) == 8


@pytest.mark.parametrize(("is_terminal", "mark"), [(True, "\u200e"), (False, "")])
def test_only_a_terminal_gets_a_mark_and_only_after_urdu(monkeypatch, is_terminal, mark):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    assert [padded(x, 5) for x in ("غالب", "दिल")] == [f"غالب{mark} ", "दिल  "]
