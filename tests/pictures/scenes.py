"""Small surfaces whose pictures can be told from their mirror images."""

import numpy as np

import navbake as nb

AGENT = nb.Agent(radius=0.25, height=2, climb=0.4)
AWKWARD = "</script><b>&amp;\"'<!-- \x00\x1b\ud800 é 門 $title"


def point(a, b, height=0.0, up="y"):
    return (a, height, b) if up == "y" else (a, b, height)


def squares(*each, up="y", shift=(0, 0), agent=AGENT):
    """Each is the two corners in plan, and a height."""
    corners = [
        point(a + shift[0], b + shift[1], height, up)
        for a0, b0, a1, b1, height in each
        for a, b in ((a0, b0), (a1, b0), (a1, b1), (a0, b1))
    ]
    return nb.NavMesh.from_polygons(corners, np.arange(len(corners)).reshape(-1, 4), agent, up)


def yard(**options):
    """Island 0 is an L, and island 1 a square in its crook."""
    return squares((0, 0, 4, 4, 0), (4, 0, 20, 4, 0), (0, 4, 4, 12, 0), (12, 7, 17, 12, 0), **options)


def decks(**options):
    """Three, each smaller than the one below: islands 0, 1 and 2."""
    return squares((0, 0, 20, 12, 0), (0, 0, 12, 12, 3), (0, 0, 6, 12, 6), **options)
