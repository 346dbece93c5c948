import dataclasses
import math

import numpy as np
import pytest

import navbake as nb
from navbake.settings import checked_up


def test_default_agent():
    assert dataclasses.astuple(nb.Agent()) == (0.5, 2.0, 0.5, 45.0)


def test_agent_holds_plain_floats_and_cannot_change():
    agent = nb.Agent(radius=np.float32(0.25), height=2, climb=np.int64(1))
    assert {type(value) for value in dataclasses.astuple(agent)} == {float}
    assert {agent} == {nb.Agent(0.25, 2.0, 1.0)}
    with pytest.raises(dataclasses.FrozenInstanceError):
        agent.radius = 1


@pytest.mark.parametrize("name", ["radius", "climb", "slope"])
def test_zero_is_allowed(name):
    assert getattr(nb.Agent(**{name: 0}), name) == 0


@pytest.mark.parametrize("name", ["radius", "height", "climb", "slope"])
@pytest.mark.parametrize(
    "value", [-0.1, math.nan, math.inf, "0.5", None, True, [1], 10**400], ids=lambda v: repr(v)[:8]
)
def test_bad_number_is_named(name, value):
    with pytest.raises(nb.SettingsError) as raised:
        nb.Agent(**{name: value})
    assert str(raised.value).startswith(f"{name} is {value!r}; it must be")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"height": 0}, "height is 0; .* above 0"),
        ({"slope": 90}, "slope is 90; .* under 90"),
        ({"climb": 1.5, "height": 1.5}, "climb is 1.5; .* height of 1.5"),
    ],
)
def test_impossible_agent(values, words):
    with pytest.raises(nb.SettingsError, match=words):
        nb.Agent(**values)


def test_up_axis():
    assert [checked_up(up) for up in "yYzZ"] == ["y", "y", "z", "z"]
    for up in ("x", "", "yz", None, 1):
        with pytest.raises(nb.SettingsError, match="must be 'y' or 'z'"):
            checked_up(up)
