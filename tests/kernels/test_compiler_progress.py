import logging
from types import SimpleNamespace

from lipisearch.kernels import progress


def test_a_line_is_logged_at_the_start_and_then_every_ten_seconds(monkeypatch, caplog):
    times = iter([100, 104, 111, 115, 125])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(times)))
    compiling = progress.CompilerProgress()
    with caplog.at_level(logging.INFO, "lipisearch"):
        for _ in range(5):
            compiling.starting(is_kept=True)
    assert caplog.messages == [
        "Compiling kernels. This happens once per install.",
        "Compiling kernels: 2 so far, in 11 s.",
        "Compiling kernels: 4 so far, in 25 s.",
    ]
