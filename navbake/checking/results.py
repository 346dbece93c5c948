"""What the checks found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from navbake.settings import Point
from navbake.support.atomic_write import FilePath, write_whole
from navbake.support.formatting import visible


@dataclass(frozen=True)
class Reason:
    """Why a check failed. The fields mean the same as in an `Explanation`, but there are more causes."""

    cause: str
    problem: str
    advice: str
    at: Point | None = None
    measured: float | None = None
    limit: float | None = None
    objects: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.problem} {self.advice}".strip()


class CheckOutcome(NamedTuple):
    """A check fails if it has reasons."""

    message: str
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class CheckResult:
    """One check, for one agent."""

    name: str
    agent: str
    kind: str
    passed: bool
    message: str
    reasons: tuple[Reason, ...]
    seconds: float


@dataclass(frozen=True)
class CheckReport:
    """The results of a file's checks, agent by agent. It is true if all passed."""

    file: str
    passed: bool
    results: tuple[CheckResult, ...]

    @property
    def failures(self) -> tuple[CheckResult, ...]:
        return tuple(result for result in self.results if not result.passed)

    def save_junit(self, path: FilePath) -> None:
        """Writes JUnit XML, with a suite for each agent."""
        write_whole(path, [_junit(self)])

    def __bool__(self) -> bool:
        return self.passed


def _junit(report: CheckReport) -> bytes:
    root = Element("testsuites", _totals(report.file, report.results))
    for agent in dict.fromkeys(result.agent for result in report.results):
        results = [result for result in report.results if result.agent == agent]
        suite = SubElement(root, "testsuite", _totals(agent, results), skipped="0")
        for result in results:
            names = {"name": visible(result.name), "classname": visible(agent)}
            case = SubElement(suite, "testcase", names, time=f"{result.seconds:.3f}")
            if result.passed:
                SubElement(case, "system-out").text = visible(result.message)
            else:
                lines = [visible(result.message), *(visible(str(each)) for each in result.reasons)]
                failure = SubElement(case, "failure", message=" ".join(lines[:2]), type=result.reasons[0].cause)
                failure.text = "\n".join(lines)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _totals(name: str, results: Sequence[CheckResult]) -> dict[str, str]:
    return {
        "name": visible(name),
        "tests": str(len(results)),
        "failures": str(sum(not result.passed for result in results)),
        "errors": "0",
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
