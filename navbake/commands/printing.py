"""Prints reports to standard output, as text or JSON, and warnings to standard error. Nothing is read as markup."""

import dataclasses
import json
import logging
import math
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

from navbake.support.formatting import decimal, visible


def report(*lines: str) -> None:
    for line in lines:
        _print(line, sys.stdout)


def report_json(document: Mapping[str, Any]) -> None:
    report(json.dumps(_plain(document), allow_nan=False))


def report_either(as_json: bool, document: Mapping[str, Any], *lines: str) -> None:
    """For a report whose two forms are both cheap to make."""
    if as_json:
        report_json(document)
    else:
        report(*lines)


def to_stderr(message: str) -> None:
    """One line on standard error."""
    _print(" ".join(message.splitlines()), sys.stderr)


def hint(message: str) -> None:
    to_stderr(f"hint: {message}")


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Shows each warning and log record as one line, without its source or traceback."""
    handler = _LineHandler(logging.WARNING)
    logging.getLogger().addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("default", category=UserWarning)
            warnings.showwarning = lambda message, *_, **__: to_stderr(f"warning: {message}")
            yield
    finally:
        logging.getLogger().removeHandler(handler)


def coordinates(point: Iterable[float]) -> str:
    """A point as the command line takes it."""
    return ",".join(map(decimal, point))


class _LineHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        to_stderr(record.getMessage())


def _print(line: str, stream: TextIO | None) -> None:
    if stream is None:
        return
    # A file name may hold control characters, or letters that the terminal's encoding lacks.
    encoding = stream.encoding or "utf-8"
    print(visible(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def _plain(value: Any) -> Any:
    """The value in JSON's own types. JSON has no NaN or infinity, so those become null."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
