"""Reads a tree: writes the path from a start, or the samples of a flow field."""

import math

from navbake.geometry.vectors import distance3, lerp3, point_from_z_up, position3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.geodesic.graph import NO_NODE, GroundGraph, GroundScratch, GroundTree, factor_of, place_of
from navbake.polymesh.geodesic.search import best_node, skip_ahead
from navbake.polymesh.geodesic.walk import NO_STEP, find_steps
from navbake.polymesh.nearest import on_ground
from navbake.polymesh.search.nodes import NO_PATH, OUT_OF_CAPACITY
from navbake.polymesh.search.path_buffers import (
    BASE,
    NO_LINK,
    ORDINAL,
    PathBuffers,
    add_waypoint,
    finish_waypoints,
    point_of,
    set_link,
    set_waypoint,
)
from navbake.polymesh.touching import next_touching
from navbake.queries.flow import write_link, write_unreachable, write_walk

_PATH_HOPS, _FIELD_HOPS = 64, 6
"""How far to look ahead for a straight walk."""


@kernel
def write_path(
    graph: GroundGraph, scratch: GroundScratch, tree: GroundTree, start: Records, out: PathBuffers, summaries: Records
) -> int:
    """Returns 0, NO_PATH or OUT_OF_CAPACITY. The summary's `cost` is that of the links alone."""
    place, labels, summary = start[0], tree.labels, summaries[0]
    node, cost = best_node(graph, scratch, tree, place)
    if node == NO_NODE:
        return NO_PATH
    count, rows, summary.cost = set_waypoint(out.waypoints, 0, position3(place), 0), 0, 0.0
    while node != NO_NODE:
        node, _ = skip_ahead(graph, scratch, tree, place, node, cost, _PATH_HOPS)
        count, rows = _add_walk(graph, scratch, out, count, rows, place, place_of(graph, tree, node))
        while count > 0 and labels[node].by_link:
            entered, node = graph.nodes[node], labels[node].parent + 0
            set_link(out.waypoints[count - 1], graph.links, entered.side)
            count = set_waypoint(out.waypoints, count, position3(graph.nodes[node]), rows)
            summary.cost += graph.nodes[node].link_cost
        if count < 0:
            return OUT_OF_CAPACITY
        place, cost, summary.goal_index = place_of(graph, tree, node), labels[node].g, labels[node].goal
        node = labels[node].parent + 0
    summary.plan_length = finish_waypoints(out.waypoints, count, graph.mesh.detail.y_up)
    summary.waypoints_end, summary.corridor_end = count, rows
    return 0


@helper
def _add_walk(
    graph: GroundGraph, scratch: GroundScratch, out: PathBuffers, count: int, rows: int, start: Record, end: Record
) -> tuple[int, int]:
    """Appends a walk, with a waypoint where it enters each zone. Returns the new counts, or -1 if `out` is full."""
    detail, index, zone = graph.mesh.detail, 0, -1
    find_steps(graph, scratch, start, end)
    while index != NO_STEP:
        step, polygon = scratch.steps[index], detail.polygons[scratch.steps[index].polygon]
        if rows == len(out.corridor) or count + 4 > len(out.waypoints):
            return -1, rows
        if zone >= 0 and zone != polygon.zone:
            border = on_ground(detail, step.polygon, lerp3(position3(start), position3(end), step.entry))
            count = add_waypoint(out.waypoints, count, border, zone, rows, detail.tolerance)
        out.corridor[rows, BASE], out.corridor[rows, ORDINAL] = polygon.base, polygon.ordinal
        index, zone, rows = step.next + 0, polygon.zone + 0, rows + 1
    count = add_waypoint(out.waypoints, count, position3(end), zone, rows, detail.tolerance)
    is_repeat = distance3(point_of(out.waypoints[count - 2]), position3(end)) <= graph.slack
    return count - (is_repeat and (count == 2 or out.waypoints[count - 3].link != NO_LINK)), rows


@kernel
def write_samples(graph: GroundGraph, scratch: GroundScratch, tree: GroundTree, places: Records, out: Records) -> None:
    """Writes a FLOW_SAMPLE for each place. One that is off the surface has the polygon -1."""
    detail, y_up = graph.mesh.detail, graph.mesh.detail.y_up
    for index in range(len(places)):
        place, node, cost = places[index], NO_NODE, math.inf
        if place.polygon >= 0 and factor_of(graph, place.polygon) < math.inf:
            node, cost = best_node(graph, scratch, tree, place)
        triangle = next_touching(detail, position3(place), -1) if node == NO_NODE and place.polygon >= 0 else -1
        while triangle >= 0 and node == NO_NODE:
            place.polygon, triangle = detail.owner[triangle], next_touching(detail, position3(place), triangle)
            if factor_of(graph, place.polygon) < math.inf:
                node, cost = best_node(graph, scratch, tree, place)
        if node != NO_NODE:
            node, cost = skip_ahead(graph, scratch, tree, place, node, cost, _FIELD_HOPS)
        if node == NO_NODE or cost > tree.state[0].limit:
            write_unreachable(out[index])
            continue
        label, ahead = tree.labels[node], place_of(graph, tree, node)
        at, waypoint = point_from_z_up(position3(place), y_up), point_from_z_up(position3(ahead), y_up)
        write_walk(out[index], at, waypoint, cost, label.goal, y_up, graph.slack)
        if label.by_link:
            key = graph.links.links[graph.links.sides[ahead.side].link].key
            write_link(out[index], key, point_from_z_up(position3(graph.nodes[label.parent]), y_up))
