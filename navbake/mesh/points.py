"""The point checks, which are in navbake.queries.points."""

from navbake.queries.points import as_numbers, checked_length, checked_point, checked_points, three_numbers

__all__ = ["as_numbers", "checked_length", "checked_point", "checked_points", "three_numbers"]
