"""Puts a collision of the body sweep into words, with advice."""

from navbake.analysis.explain.explanation import as_point
from navbake.checking.results import Reason
from navbake.checking.sweep.body import Body, step_for
from navbake.checking.sweep.sweeper import Collision
from navbake.support.formatting import decimal, point_text


def collision_reason(collision: Collision, body: Body) -> Reason:
    objects = collision.objects
    at, measured, limit = point_text(collision.at), decimal(collision.measured), decimal(collision.limit)
    on = f", at {objects[0]}" if objects else ""
    excess, radius = decimal(abs(collision.measured - collision.limit)), f"{body.radius:g}"
    or_else = "or use a body no wider than the bake."
    if collision.cause == "step":
        problem = f"Step too high at {at}{on}: {measured} high, and the body steps {limit}."
        step = decimal(step_for(collision.measured))
        advice = f"Lower it by {excess}, let the body step {step}, or bake with a climb of {limit}."
    elif collision.cause == "headroom":
        problem = f"Too low at {at}{on}: {measured} of headroom, and the body is {limit} tall."
        advice = f"Raise it by {excess}, or bake with a height of {limit}."
    elif collision.cause == "narrow":
        between = f", between {' and '.join(sorted(objects))}" if len(objects) > 1 else on
        problem = f"Too narrow at {at}{between}: {measured} wide, and the body needs {limit}."
        advice = f"Widen it by more than {excess} and bake with a radius of {radius}, {or_else}"
    else:
        problem = f"Too near a wall at {at}{on}: the route passes {measured} from it, and the body's radius is {limit}."
        advice = f"Bake with a radius of {radius}, {or_else}"
    point = as_point(collision.at)
    return Reason(collision.cause, problem, advice, point, collision.measured, collision.limit, objects)
