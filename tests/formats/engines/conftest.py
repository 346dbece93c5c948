import pytest

from tests.formats.engines.consumers import Consumers


@pytest.fixture(scope="session")
def consumers(tmp_path_factory):
    return Consumers(tmp_path_factory.mktemp("consumers"))
