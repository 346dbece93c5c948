"""Tells a change of the interface that breaks a user's code from one that only adds to it."""

import ast


def breaks(released, current):
    """A line for each entry of `released` that `current` no longer honours."""
    return [
        f"{key}: was {old!r}, is {current.get(key)!r}"
        for key, old in released.items()
        if key not in current or not _RULES[key.split()[-1]](old, current[key])
    ]


def _keeps_all(old, new):
    return set(old.split()) <= set(new.split())


def _keeps_order(old, new):
    return new.split()[: len(old.split())] == old.split()


def _keeps_argument(old, new):
    (old_form, _, old_choices), (new_form, _, new_choices) = old.partition(" of "), new.partition(" of ")
    return old_form == new_form and (not new_choices or (bool(old_choices) and _keeps_all(old_choices, new_choices)))


def _keeps_calls(old, new):
    """Whether every call that fitted the old signature fits the new one, and means the same."""
    old, new = (ast.parse(f"def f{text}: pass").body[0].args for text in (old, new))
    old_order, new_order = ([each.arg for each in (*side.posonlyargs, *side.args)] for side in (old, new))
    old_defaults, new_defaults = _defaults(old), _defaults(new)
    return (
        new_order[: len(old_order)] == old_order
        and len(new.posonlyargs) <= len(old.posonlyargs)
        and (not old.vararg or (bool(new.vararg) and new_order == old_order))
        and (not old.kwarg or bool(new.kwarg))
        and all(name in new_defaults and value in (None, new_defaults[name]) for name, value in old_defaults.items())
        and all(name in old_defaults for name, value in new_defaults.items() if value is None)
    )


def _defaults(arguments):
    """The source of each named parameter's default, or None if it is required."""
    positional = [*arguments.posonlyargs, *arguments.args]
    values = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    pairs = zip(positional + arguments.kwonlyargs, values, strict=True)
    return {parameter.arg: value and ast.unparse(value) for parameter, value in pairs}


_RULES = {
    **dict.fromkeys(("names", "bases", "attributes", "settable", "keys"), _keeps_all),
    **dict.fromkeys(("call", "method", "classmethod"), _keeps_calls),
    "fields": _keeps_order,
    "items": str.__eq__,  # A longer named tuple no longer unpacks.
    "argument": _keeps_argument,
    "requires": lambda old, new: _keeps_all(new, old),
}
