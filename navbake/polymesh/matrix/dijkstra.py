"""Dijkstra's search from each start, on a visibility graph that grows as the searches need it."""

import math

from navbake.geometry.heap import pop, push
from navbake.jit import helper, kernel
from navbake.polymesh.visibility.expansion import find_arcs
from navbake.polymesh.visibility.graph import NONE, TARGET, VisibilityGraph
from navbake.support.arrays import Floats


@kernel
def fill_rows(graph: VisibilityGraph, first_origin: int, lengths: Floats) -> int:
    """Writes a row for each node from `first_origin` on: its distance to each target. Targets are the first nodes.

    Returns how many rows are done. If that is not all, the graph `is_full`.
    """
    state, targets = graph.state[0], lengths.shape[1]
    for row in range(len(lengths)):
        state.search += 1
        for target in range(targets):
            graph.nodes[target].g = math.inf
        _search(graph, first_origin + row, targets)
        if state.is_full:
            return row
        for target in range(targets):
            lengths[row, target] = graph.nodes[target].g
    return len(lengths)


@helper
def _search(graph: VisibilityGraph, origin: int, targets: int) -> None:
    """It ends once no open node is nearer than the farthest target."""
    nodes, state, heap = graph.nodes, graph.state[0], graph.open_list
    nodes[origin].g, nodes[origin].search = 0.0, state.search
    push(heap, 0, 0.0, origin)
    size, unreached, farthest = 1, targets, 0.0
    while size > 0 and (unreached > 0 or heap[0].key < farthest):
        g, index = heap[0].key, pop(heap, size)
        node, size = nodes[index], size - 1
        if g > node.g:
            continue
        if node.first_arc == NONE:
            state.cones = 0
            find_arcs(graph, index)
        state.is_full |= size + node.end_arc - node.first_arc > len(heap)
        if state.is_full:
            return
        for arc in range(node.first_arc, node.end_arc):
            head, onward = nodes[graph.arcs[arc].head], g + graph.arcs[arc].length
            if head.kind == TARGET:
                if head.g == math.inf:
                    unreached, farthest = unreached - 1, max(farthest, onward)
                head.g = min(head.g, onward)
            elif head.search != state.search or onward < head.g:
                head.g, head.search = onward, state.search
                push(heap, size, onward, graph.arcs[arc].head)
                size += 1
