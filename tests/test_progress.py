import io
from types import SimpleNamespace

import pytest

from navbake.support import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(monkeypatch, stream, seconds_a_tile):
    """What a bake of four tiles writes, by a clock that the test turns."""
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("TTY_COMPATIBLE", "TTY_INTERACTIVE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    with progress.progress_bar() as report:
        for done in range(5):
            clock.monotonic = lambda done=done: done * seconds_a_tile
            report(done, 4)
    return stream.getvalue()


def test_long_bake_in_a_terminal_shows_a_bar(monkeypatch, capsys):
    text = shown(monkeypatch, Terminal(), 0.6)
    assert "2/4" in text
    assert "4/4" in text
    assert "\x1b[?25l" not in text, "the cursor must stay visible"
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(("stream", "seconds_a_tile"), [(Terminal, 0.1), (io.StringIO, 60)], ids=["short", "piped"])
def test_otherwise_it_is_quiet(monkeypatch, stream, seconds_a_tile):
    assert shown(monkeypatch, stream(), seconds_a_tile) == ""
