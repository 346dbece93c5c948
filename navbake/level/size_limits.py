"""Limits on the size of a level, each checked before the memory is allocated. docs/levels.md lists them."""

from navbake.errors import LevelError

LIMITS = {
    "bytes of decoded buffers": 1 << 32,
    "glTF accessor rows that no buffer holds": 10_000_000,
    "bytes in one line": 1 << 24,
    "triangles": 50_000_000,
    "corners in one concave face": 20_000,
    "placed meshes": 5_000_000,
    "levels of nested nodes": 1_000,
}


def check_limit(what: str, count: int, where: str = "") -> None:
    if count > LIMITS[what]:
        raise LevelError(
            f"{where + ': ' if where else ''}{count:,} {what} is past the limit of {LIMITS[what]:,}. "
            "Export less at once, or something simpler."
        )
