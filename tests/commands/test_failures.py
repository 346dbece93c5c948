"""Each failure in fixtures/ fails its checks for the reason that it stands for, and its twin passes them."""

import pytest

from fixtures.failures import FAILURES, FOLDER, files

REASONS = {
    "narrow_doorway": "between Wall_A and Wall_B: 0.96 wide",
    "rounded_doorway": "Bake with a cell size of 0.25",
    "wide_body": "between Wall_A and Wall_B: 1.04 wide",
    "ramp_lip": "Ramp: 0.3",
    "ramp_side": "Wedge: 0.",
    "steep_ramp": "on Ramp: 50.2 degrees",
    "low_lintel": "under Lintel: 1.75",
    "bridge": "Raise it by 0.20, or bake with a height of 1.6.\n",
}


def test_the_files_match_their_generator():
    stale = [path for path, text in files().items() if path.read_text() != text]
    assert stale == [], "run: python -m fixtures.failures"


@pytest.mark.parametrize("name", FAILURES)
def test_the_broken_one_fails_and_its_twin_passes(navbake, name):
    broken = navbake("check", FOLDER / name / "navbake.toml")
    assert broken.status == 1
    assert REASONS[name] in broken.out
    assert navbake("check", FOLDER / name / "mended.toml").status == 0
