"""What a search needs for one query filter. It is kept until the mesh changes."""

from functools import partial

import numpy as np

from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.path_validity import MeshPathValidity
from navbake.navmesh.state import FilteredContext
from navbake.queries.path import Path, walked_stretches
from navbake.support.arrays import Ints
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter

_MOST_CONTEXTS = 256


def filtered_context(backend: MeshBackend, query_filter: QueryFilter) -> FilteredContext:
    """It checks the filter's names. The caller holds the lock."""
    state = backend.state()
    found = state.contexts.get(query_filter)
    if found is None:
        backend.narrowest.check_filter(query_filter)
        if len(state.contexts) >= _MOST_CONTEXTS:
            state.contexts.clear()
        context = backend.search_context(MeshPathValidity(backend, query_filter))
        if backend.narrowest is not backend:
            context = context._replace(corridor_of=partial(_corridor_on, backend.narrowest))
        found = state.contexts[query_filter] = context, state.costs(query_filter)
    return found


def _corridor_on(backend: MeshBackend, path: Path) -> Ints:
    """The polygons that a wider body's path crosses, of the mesh as it is now."""
    stretches = [each if len(each) > 1 else each[[0, 0]] for each in walked_stretches(path) if len(each)]
    ends = np.concatenate([np.empty((0, 2, 3)), *(np.stack([each[:-1], each[1:]], axis=1) for each in stretches)])
    with backend.lock:
        context, costs = filtered_context(backend, DEFAULT_FILTER)
        parts = backend.router.find_paths(context, ends, backend.extents, costs.by_length())
    polygons = np.concatenate([np.empty(0, np.int32), *(part.polygons for part in parts)])
    return np.asarray(polygons[np.diff(polygons, prepend=-1) != 0])
