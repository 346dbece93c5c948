"""Follows the ground along straight lines in plan, and gives it as runs: segments that stay near it in height."""

import math

from navbake.geometry.line_profile import PlanLine, add_piece, line_left_of, point_on
from navbake.geometry.vectors import Triple, minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.jumps.limits import JumpLimits
from navbake.polymesh.query_mesh import QueryMesh

RUN = layout(a="3f8", b="3f8", bend="f8", polygon="i8")
"""The ground is within `bend` of the segment in height. On the outline it lies to the left, in `polygon`."""
SLIVER = 1e-3
"""In units: what is narrower is rounding. The outline is also followed this far inside, to be surely on the ground."""


@kernel
def list_outline(mesh: QueryMesh, limits: JumpLimits, pieces: Records, out: Records) -> int:
    """Writes the RUNs of all edges that have no twin. `pieces` has a row for each triangle. For `records.collect`."""
    count, inset = 0, SLIVER * limits.unit
    for index in range(len(mesh.edges)):
        edge = mesh.edges[index]
        along = minus(position(mesh.edges[edge.next]), position(edge))
        length, polygon = norm(along), mesh.detail.polygons[edge.polygon]
        if edge.twin >= 0 or length < inset:
            continue
        line, found = line_left_of(position(edge), along, inset), 0
        for triangle in range(polygon.first_triangle, polygon.end_triangle):
            found = add_piece(mesh.detail.triangles, triangle, line, pieces, found)
        count = add_runs(pieces, found, line, limits, edge.polygon, out, count)
    return count


@helper
def add_runs(
    pieces: Records, found: int, line: PlanLine, limits: JumpLimits, polygon: int, out: Records, count: int
) -> int:
    """Chains pieces into RUNs, floor by floor. Returns the new count, which may exceed the capacity of `out`."""
    for first in range(found):
        if pieces[first].is_used:
            continue
        head, tail = pieces[first], pieces[_chain(pieces, found, first, limits)]
        if tail.end - head.start < SLIVER * limits.unit:
            continue
        run, slope = out[min(count, len(out) - 1)], (tail.end_z - head.start_z) / (tail.end - head.start)
        run.a[0], run.a[1], run.a[2] = point_on(line, head.start, head.start_z)
        run.b[0], run.b[1], run.b[2] = point_on(line, tail.end, tail.end_z)
        run.bend, run.polygon, index, count = 0.0, polygon, first, count + 1
        while index >= 0:
            piece = pieces[index]
            for at, z in ((piece.start, piece.start_z), (piece.end, piece.end_z)):
                run.bend = max(run.bend, abs(head.start_z + slope * (at - head.start) - z))
            index = piece.next + 0
    return count


@helper
def _chain(pieces: Records, found: int, first: int, limits: JumpLimits) -> int:
    """Links on the pieces that continue one, while a straight segment stays near them all. Returns the last."""
    head, last, bend, gap = pieces[first], first, limits.bend, SLIVER * limits.unit
    least, most = -math.inf, math.inf  # Of the slopes from the start that pass near all the ground so far.
    for index in range(first + 1, found):
        piece, tail = pieces[index], pieces[last]
        if piece.start > tail.end + gap:
            break
        if piece.is_used or piece.start < tail.end - gap or abs(piece.start_z - tail.end_z) > 2 * bend:
            continue
        run = tail.end - head.start
        least = max(least, (max(tail.end_z, piece.start_z) - bend - head.start_z) / run)
        most = min(most, (min(tail.end_z, piece.start_z) + bend - head.start_z) / run)
        if not least <= (piece.end_z - head.start_z) / (piece.end - head.start) <= most:
            break
        tail.next, piece.is_used, last = index, True, index
    return last


@helper
def ends_of(run: Record) -> tuple[Triple, Triple]:
    return (run.a[0], run.a[1], run.a[2]), (run.b[0], run.b[1], run.b[2])
