"""The check for traps: ground that one-way links lead into, and that none leads back from."""

import numpy as np

from navbake.checking.results import CheckOutcome, Reason
from navbake.checking.subject import CheckSubject
from navbake.navmesh.navmesh import NavMesh
from navbake.navmesh.state import reached_over
from navbake.project.check_specs import TrapCheck
from navbake.support.formatting import counted, decimal, point_text
from navbake.surface.backend import backend_of

_MAX_REASONS = 10


def check_traps(check: TrapCheck, subject: CheckSubject) -> CheckOutcome:
    mesh, points = subject.surface, [*check.starts, *check.goals]
    assert isinstance(mesh, NavMesh)
    islands = mesh.islands_at(points)
    if islands.min() < 0:
        lost = points[islands.argmin()]
        return CheckOutcome(f"{point_text(lost)} is off the surface.", subject.explain(lost))
    with backend_of(mesh).lock:
        tails, heads = backend_of(mesh).state().linked_islands()
    entered = reached_over(tails, heads, islands[: len(check.starts)])
    traps = np.setdiff1d(entered, reached_over(heads, tails, islands[len(check.starts) :])).tolist()
    way = "back" if check.goals == check.starts else "to a goal"
    if not traps:
        return CheckOutcome(f"There is a way {way} from each of the {counted(len(entered), 'island')} in reach.")
    stats, advice = mesh.stats(), "Build a way out, add a link, or fence it off."
    reasons = []
    for island in traps[:_MAX_REASONS]:  # The largest come first.
        at, area = stats.island_points[island], stats.island_areas[island]
        problem = f"The ground at {point_text(at)}, of area {decimal(area)}, can be reached, but has no way {way}."
        reasons.append(Reason("trap", problem, advice, at, area))
    return CheckOutcome(f"It has {counted(len(traps), 'trap')}.", tuple(reasons))
