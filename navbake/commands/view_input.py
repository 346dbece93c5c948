"""Works out, from the arguments of `navbake view`, which files it reads and whether it bakes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from navbake.errors import SettingsError
from navbake.formats.engines.metadata import is_export
from navbake.level.readers import LEVEL_SUFFIXES
from navbake.project.keys import AGENT_KEYS, BAKE_KEYS, LEVEL_KEYS
from navbake.project.plan import BakePlan, make_plan, only_target


class ViewInput(NamedTuple):
    """A file of a finished surface, a plan whose level is to be read, or both. A plan alone is baked."""

    file: str | None
    plan: BakePlan | None

    def files(self) -> list[Path]:
        """The files that are read. The first gives the picture its name."""
        named = [self.file, *(self.plan.inputs() if self.plan else ())]
        return [Path(name) for name in named if name]

    def title(self) -> str:
        if self.file is None and self.plan and self.plan.file:
            return f"{self.plan.sources[0].name}: {self.plan.targets[0].name}"
        return self.files()[0].name


def source_of(
    inputs: Sequence[str], levels: Sequence[str], flags: Mapping[str, Any], agents: Sequence[str]
) -> ViewInput:
    flags = {key: value for key, value in flags.items() if value is not None and key != "output"}
    to_bake = (*LEVEL_SUFFIXES, ".toml")
    finished = [name for name in inputs if Path(name).suffix.lower() not in to_bake or is_export(Path(name))]
    if flags.pop("no_bake", False):
        finished = list(inputs)
    if not finished:
        if levels:
            raise SettingsError(
                "--level goes with a .nav file, or --no-bake. A level that is baked here is drawn anyway."
            )
        plan = make_plan(inputs, flags, agents)
        only_target(plan)
        return ViewInput(None, plan)
    if len(inputs) > 1:
        raise SettingsError(f"{finished[0]} must be given alone. To draw its level too, give that with --level.")
    useless = [key for key in (*AGENT_KEYS, *BAKE_KEYS, "areas", *(() if levels else LEVEL_KEYS)) if key in flags]
    if useless or agents:
        flag = "--" + (useless or ["agent"])[0].replace("_", "-").replace("seeds", "seed").replace("areas", "area")
        raise SettingsError(f"{flag} is for a level, but {finished[0]} is baked already. Give the level, or drop it.")
    return ViewInput(finished[0], make_plan(levels, flags) if levels else None)
