"""Code, commands and project files that worked with the last release still work."""

import argparse
import dataclasses
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.released.compatibility import breaks
from tests.released.interface import describe, describe_class, describe_command, from_text, to_text

RELEASED = from_text(Path(__file__).with_name("interface.txt").read_text("utf-8"))


def test_nothing_released_is_broken():
    assert len(RELEASED["navbake names"].split()) >= 55
    assert breaks(RELEASED, describe()) == []


def test_an_override_is_held_to_the_method_that_it_inherited():
    assert len(breaks(RELEASED, RELEASED | {"NavGrid.add_obstacle method": "()"})) == 1


@pytest.mark.parametrize(
    ("aspect", "old", "grown", "broken"),
    [
        ("names", "a b", ["a c b"], ["a", "a c"]),
        ("bases", "NavbakeError ValueError", ["Other NavbakeError ValueError"], ["NavbakeError"]),
        ("keys", "up scale", ["up unit scale"], ["up"]),
        ("fields", "a b", ["a b c"], ["b a", "a c b", "a"]),
        ("items", "a b", ["a b"], ["a b c"]),
        ("requires", "--to", [""], ["--to --from"]),
        ("argument", "store default=1", ["store default=1"], ["store default=2", "store default=1 of 1 2"]),
        ("argument", "store of y z", ["store of x y z", "store"], ["store of y", "append of y z"]),
        (
            "call",
            "(a, b=1)",
            ["(a, b=1, c=2)", "(a=0, b=1)", "(a, b=1, *, c=None)", "(a, b=1, **more)"],
            ["(a)", "(a, b)", "(a, b=2)", "(x, b=1)", "(a, c=2, b=1)", "(a, *, b=1)", "(a, /, b=1)", "(a, b=1, *, c)"],
        ),
        ("method", "(*, a=None, b=2)", ["(*, b=2, a=None)", "(a=None, *, b=2)"], ["(*, a, b=2)", "(a=None, /, b=2)"]),
        ("method", "(*items, **more)", ["(*rest, a=1, **more)"], ["(*items)", "(**more)", "(a=1, *items, **more)"]),
    ],
)
def test_growth_passes_and_a_break_fails(aspect, old, grown, broken):
    key = f"thing {aspect}"
    assert [new for new in grown + broken if breaks({key: old}, {key: new, "other call": "(a)"})] == broken
    assert breaks({key: old}, {})


def broken_keys(old, new):
    return [line.partition(":")[0] for line in breaks(from_text(to_text(dict(old))), dict(new))]


def test_changes_to_a_class_are_seen():
    @dataclasses.dataclass
    class Old:
        a: int
        size = property(lambda self: 0, lambda self, value: None)
        area = property(lambda self: 0)

        def move(self, by=1): ...

        @classmethod
        def make(cls): ...

    class New(NamedTuple):
        a: int
        size = property(lambda self: 0)

        def move(self, by=2): ...

        def make(self): ...

    assert broken_keys(describe_class("C", Old), describe_class("C", Old)) == []
    assert broken_keys(describe_class("C", Old), describe_class("C", New)) == [
        *("C fields", "C.make classmethod", "C.move method", "C attributes", "C settable")
    ]


def test_changes_to_a_command_are_seen():
    def command(*more, flags=("-o", "--output"), default="a.nav"):
        parser = argparse.ArgumentParser()
        parser.add_argument(*flags, default=default)
        for name in more:
            parser.add_argument(name)
        return describe_command("c", parser)

    assert broken_keys(command(), command("--new")) == []
    assert broken_keys(command(), command("level")) == ["c requires"]
    assert broken_keys(command("level"), command()) == ["c #1 argument"]
    assert broken_keys(command(), command(flags=["--output"])) == ["c -o argument"]
    assert broken_keys(command(), command(default=None)) == ["c -o argument", "c --output argument"]
