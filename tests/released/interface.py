"""Describes navbake's public interface as lines of `subject aspect: value`.

At a release, record it with `python -m tests.released.interface > tests/released/interface.txt`.
"""

import argparse
import dataclasses
import dis
import inspect
import re

import navbake as nb
from navbake.commands.main import _parser
from navbake.project import keys

# Users receive these and never make them: their constructors take internal objects, or are abstract.
NOT_CONSTRUCTED = {
    *("Area", "CheckReport", "Diff", "Flow", "FlowField", "Link", "MovingObstacle", "NavMesh", "Obstacle"),
    *("Path", "Paths", "Shape", "Surface"),
}
PROTOCOLS = ("__bool__", "__call__", "__contains__", "__enter__", "__getitem__", "__iter__", "__len__")
TOML_TABLES = {
    "level": keys.LEVEL_TABLE,
    "bake": {key: check for key, check in keys.AGENT_TABLE.items() if keys.HOMES[key] == "[bake]"},
    "agents.NAME": keys.AGENT_TABLE,
    "grid": keys.GRID_TABLE,
    "obstacles.NAME": keys.OBSTACLE_TABLE,
    "areas.NAME": keys.AREA_TABLE,
    "links.NAME": keys.LINK_TABLE,
    "checks.NAME": keys.CHECK_TABLE,
}


def describe():
    """The interface of the navbake that is imported, as {"subject aspect": value}."""
    lines = {"navbake names": " ".join(nb.__all__)}
    for name in nb.__all__:
        item = getattr(nb, name)
        lines.update(describe_class(name, item) if inspect.isclass(item) else {f"{name} call": signature(item)})
    lines.update(describe_command("navbake", _parser()))
    for table, checks in TOML_TABLES.items():
        lines.update(describe_table(table, checks))
    return lines


def signature(function, skip=0):
    """The parameters without annotations, as Python source. A default that has no source is `...`."""
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    text = str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))
    return re.sub(r"<[^<>]*>", "...", text)


def describe_class(name, cls):
    bases = [base.__name__ for base in cls.__mro__[1:-1] if base.__name__ in nb.__all__ or issubclass(cls, Exception)]
    yield f"{name} bases", " ".join(bases)
    if issubclass(cls, Exception):
        return
    if name not in NOT_CONSTRUCTED:
        yield f"{name} call", signature(cls)

    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    fields = [field for field in fields if not field.startswith("_")]
    yield f"{name} fields", " ".join(fields)
    yield f"{name} items", " ".join(getattr(cls, "_fields", ()))

    readable = set(_set_by_constructor(cls))
    settable = set() if fields and cls.__dataclass_params__.frozen else {*fields, *readable}
    for attribute in dir(cls):
        if attribute.startswith("_") and attribute not in PROTOCOLS:
            continue
        member = inspect.getattr_static(cls, attribute)
        if isinstance(member, classmethod | staticmethod):
            yield f"{name}.{attribute} classmethod", signature(getattr(cls, attribute))
        elif inspect.isfunction(member) and attribute not in PROTOCOLS:
            yield f"{name}.{attribute} method", signature(member, skip=1)
        else:
            readable.add(attribute)
            if member.fset if isinstance(member, property) else hasattr(member, "__set__"):
                settable.add(attribute)
    yield f"{name} attributes", " ".join(sorted(readable - set(fields)))
    yield f"{name} settable", " ".join(sorted(settable))


def _set_by_constructor(cls):
    steps = dis.get_instructions(cls.__init__) if inspect.isfunction(cls.__init__) else ()
    return [step.argval for step in steps if step.opname == "STORE_ATTR" and not step.argval.startswith("_")]


def describe_command(name, parser):
    """A positional goes by its number, since a user never types its name."""
    required, positionals = [], 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, subparser in action.choices.items():
                yield from describe_command(f"{name} {command}", subparser)
        elif not isinstance(action, argparse._HelpAction):
            positionals += not action.option_strings
            spellings = action.option_strings or [f"#{positionals}"]
            required += spellings[-1:] if action.required and action.nargs != "*" else []
            for spelling in spellings:
                yield f"{name} {spelling} argument", _argument(action)
    yield f"{name} requires", " ".join(required)


def _argument(action):
    words = [type(action).__name__.strip("_").removesuffix("Action").lower()]
    for setting in ("nargs", "const", "default"):
        if (value := getattr(action, setting)) not in (None, argparse.SUPPRESS) and (setting, value) != ("nargs", 0):
            words.append(f"{setting}={value!r}")
    return " ".join([*words, "of", *map(str, action.choices)] if action.choices else words)


def describe_table(name, checks):
    """A key that holds a table lists that table's keys when it is given anything else."""
    yield f"navbake.toml [{name}] keys", " ".join(checks)
    for key, check in checks.items():
        try:
            check(key, 0)
        except nb.SettingsError as error:
            if listed := re.search(r"the keys (.*)\.$", str(error)):
                yield f"navbake.toml [{name}.{key}] keys", listed[1].replace(",", "")


def inherited(lines):
    """The method lines that each class takes from its public bases."""
    return {
        f"{key.removesuffix(' bases')}{method.removeprefix(base)}": value
        for key, bases in lines.items()
        if key.endswith(" bases")
        for base in reversed(bases.split())
        for method, value in lines.items()
        if method.startswith(f"{base}.")
    }


def to_text(lines):
    """Leaves out what is inherited, and empty lists other than a command's required arguments."""
    implied = inherited(lines)
    kept = {key: value for key, value in lines.items() if value or key.endswith(" requires")}
    return "".join(f"{key}: {value}".strip() + "\n" for key, value in kept.items() if implied.get(key) != value)


def from_text(text):
    lines = {key: value.strip() for key, _, value in (line.partition(":") for line in text.splitlines())}
    return inherited(lines) | lines


if __name__ == "__main__":
    print(to_text(describe()), end="")
