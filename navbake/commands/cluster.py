"""Connects to the Dask cluster of `--scheduler`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from navbake.commands.printing import to_stderr
from navbake.errors import SettingsError

_TIMEOUT_SECONDS = 10


def check_address(address: str | None) -> None:
    if address is not None and not address.strip():  # Dask would start a cluster of its own.
        raise _unreachable(address, "the address is empty")


@contextmanager
def cluster_keywords(address: str | None) -> Iterator[dict[str, Any]]:
    """The keywords that make `bake` run its tiles there. With no address, none."""
    if address is None:
        yield {}
        return
    with _connect(address) as client:
        if not client.nthreads():
            to_stderr(f"The cluster at {address} has no workers yet. Waiting for one.")
            client.wait_for_workers(1)
        yield {"executor": client, "workers": max(sum(client.nthreads().values()), 1)}


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError(
            "--scheduler needs the extra navbake[dask]. In navbake's folder, run: pip install '.[dask]'"
        ) from None
    try:
        return Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise _unreachable(address, error) from None


def _unreachable(address: str, cause: object) -> SettingsError:
    return SettingsError(
        f"Cannot reach a Dask scheduler at {address!r} ({cause}). Give its address, such as tcp://HOST:8786."
    )
