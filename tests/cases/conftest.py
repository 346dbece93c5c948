"""Every case runs in several placements, and most both as closed solids and with single-sided ground."""

import pytest

from tests.cases.baked import placements


@pytest.fixture(params=placements(5))
def placement(request):
    return request.param


@pytest.fixture(params=[True, False], ids=["solid", "single-sided"])
def solid(request):
    return request.param
