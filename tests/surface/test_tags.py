"""Tags on areas and links, wherever names are taken."""

import pickle

import pytest

import navbake as nb
from tests.surface.scenes import KINDS, box, floor

WEST, EAST = (1, 0, 5), (19, 0, 5)


def striped(kind):
    """Two stripes of width 2 across the floor, and a link over both."""
    surface = floor(kind, 20, 10)
    surface.add_area(box(4, -1, 6, 11), 2, "first", tags={"wet", "red"})
    surface.add_area(box(12, -1, 14, 11), 3, tags="wet")
    surface.add_link((3, 0, 5), (15, 0, 5), cost=10, tags=["rope"])
    return surface


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("options", "cost"),
    [
        ({}, 24),
        ({"costs": {"wet": 1}}, 18),
        ({"costs": {"wet": 4, "red": 5}}, 32),
        ({"costs": {"wet": 4, "first": 1}}, 24),
        ({"costs": {"rope": 0.5}}, 12),
        ({"costs": {"first": 1}, "avoid": {"red"}}, 126),
        ({"avoid": {"jump"}}, 24),
    ],
)
def test_tags_set_costs_and_exclusions(kind, options, cost):
    surface = striped(kind)
    assert surface.find_path(WEST, EAST, **options).cost == pytest.approx(cost, rel=0.02)
    assert surface.flow_field(EAST, **options).costs(WEST) == pytest.approx(cost, rel=0.02)


@pytest.mark.parametrize("kind", KINDS)
def test_tags_are_saved_and_pickled(kind, tmp_path):
    surface = striped(kind)
    surface.save(tmp_path / "a.nav")
    surface.export(tmp_path / "a.json")
    for copy in (nb.load(tmp_path / "a.nav"), nb.load(tmp_path / "a.json"), pickle.loads(pickle.dumps(surface))):
        assert [area.tags for area in copy.areas.all()] == [{"wet", "red"}, {"wet"}]
        assert copy.reachable(WEST, EAST, avoid={"wet"})
        assert not copy.reachable(WEST, EAST, avoid={"wet", "rope"})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("group", ["areas", "links"])
def test_a_new_tag_breaks_the_paths_that_avoid_it(kind, group):
    surface = striped(kind)
    surface.add_area(box(0, 0, 1, 1), tags={"locked"})
    path = surface.find_path(WEST, EAST, avoid={"locked"}, costs={"rope": 0.5} if group == "links" else None)
    handle = getattr(surface, group).all()[0]
    handle.tags |= {"new"}
    assert path.valid
    handle.tags |= {"locked"}
    assert not path.valid


@pytest.mark.parametrize("kind", KINDS)
def test_an_unknown_word_suggests_a_tag(kind):
    with pytest.raises(nb.QueryError, match="'rope'"):
        striped(kind).find_path(WEST, EAST, avoid={"ropes"})


@pytest.mark.parametrize("tags", [3, [""], ["a", None], {"a": 2}])
def test_bad_tags_are_refused(tags):
    with pytest.raises(nb.SettingsError, match="tags is"):
        floor("mesh", 4, 4).add_area(box(0, 0, 1, 1), tags=tags)
