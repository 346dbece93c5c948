import pytest

import navbake as nb


@pytest.fixture
def load(tmp_path):
    """Writes a file and loads it."""

    def run(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return nb.load_level(tmp_path / name, **options)

    return run


@pytest.fixture
def refusal(load, tmp_path):
    """The message that a bad file gets. It is one line, and starts with the file's name."""

    def run(name, content, **options):
        with pytest.raises(nb.LevelError) as raised:
            load(name, content, **options)
        assert str(raised.value).startswith(f"{tmp_path / name}: ")
        assert "\n" not in str(raised.value)
        return str(raised.value).removeprefix(f"{tmp_path / name}: ")

    return run
