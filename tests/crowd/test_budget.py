import pytest

import navbake as nb

START, GOAL = (-5, 0, 0), (5, 0, 0)


def agents_run(budget):
    return [repath.agent for repath in budget.tick()]


def test_ten_requests_drain_as_3_3_3_1(yard):
    budget = nb.RepathBudget(yard, searches=3)
    for agent in range(10):
        budget.request(agent, START, GOAL, reason="ordered" if agent else "lost")
    assert agents_run(budget) == [0, 1, 2]
    assert budget.report == nb.BudgetReport(10, 3, 3, 7, 1, {"lost": 1, "ordered": 9})
    assert budget.waiting == dict.fromkeys(range(3, 10), "ordered")
    assert [len(budget.tick()) for _ in range(2)] == [3, 3]
    assert budget.report == nb.BudgetReport(0, 3, 3, 1, 3, {})
    (last,) = budget.tick()
    assert (last.agent, last.age, last.reason, last.path.plan_length) == (9, 3, "ordered", 10)
    assert (len(budget), budget.report.oldest_age) == (0, 0)


def test_the_latest_target_wins_and_keeps_its_turn(yard):
    budget = nb.RepathBudget(yard, searches=1)
    for agent, x in (("a", 1), ("b", 2), ("a", 3)):
        budget.request(agent, START, (x, 0, 0))
    assert [(each.agent, each.path.points[-1, 0]) for _ in range(3) for each in budget.tick()] == [("a", 3), ("b", 2)]


def test_cancelled_agents_never_run_and_scanning_has_its_own_cap(yard):
    budget = nb.RepathBudget(yard, searches=3, scans=4)
    for agent in range(10):
        budget.request(agent, START, GOAL)
    for agent in range(9):
        budget.cancel(agent)
    assert [(agents_run(budget), budget.report.scanned) for _ in range(3)] == [([], 4), ([], 4), ([9], 2)]


def test_high_priority_goes_first_and_starves_nobody(yard):
    budget, order = nb.RepathBudget(yard, searches=1, patience=5), []
    budget.request("low", START, GOAL)
    for _ in range(15):
        budget.request("high", START, GOAL, priority=2)
        order += agents_run(budget)
    assert order.index("low") == 10


def test_raising_a_priority_moves_a_request_up_and_it_runs_once(yard):
    budget = nb.RepathBudget(yard)
    for agent, priority in (("a", 0), ("b", 0), ("b", 1)):
        budget.request(agent, START, GOAL, priority=priority)
    assert agents_run(budget) == ["b", "a"]


def test_a_search_sees_the_world_and_the_agent_as_they_are_when_it_runs(yard):
    budget, where = nb.RepathBudget(yard), [START]
    budget.request(0, lambda: where[-1], GOAL)
    where.append((-7, 0, 0))
    yard.add_obstacle(nb.Box((0, 0, 0), (1, 1, 1)))
    (repath,) = budget.tick()
    assert repath.revision == yard.revision == 1
    assert repath.path.plan_length > 12.2


def test_a_search_that_raises_loses_no_other(yard):
    budget = nb.RepathBudget(yard)
    for agent, start in enumerate([START, lambda: "nowhere", START]):
        budget.request(agent, start, GOAL)
    with pytest.raises(nb.QueryError, match="nowhere"):
        budget.tick()
    assert agents_run(budget) == [0, 2]


def test_a_request_outlives_an_area_that_it_names(yard):
    budget, mud = nb.RepathBudget(yard), yard.add_area(nb.Box((0, 0, 0), (1, 1, 1)), name="mud")
    yard.add_area(nb.Box((3, 0, 0), (1, 1, 50)), name="sand")
    budget.request(0, START, GOAL, costs={"sand": 2}, avoid={"mud"})
    mud.remove()
    assert budget.tick()[0].path.cost == pytest.approx(12)


def test_a_grid_answers_in_pairs():
    budget = nb.RepathBudget(nb.NavGrid([[True] * 5]))
    budget.request(0, (0, 0), (4, 0))
    assert budget.tick()[0].path.points.tolist() == [[0, 0], [4, 0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agent": []}, "agent is"),
        ({"goal": (1, 2)}, "goal"),
        ({"start": [START, GOAL]}, "one point"),
        ({"priority": float("nan")}, "priority is nan"),
        ({"avoid": {"lava"}}, "lava"),
    ],
)
def test_a_bad_request_is_refused_at_once(yard, options, message):
    budget = nb.RepathBudget(yard)
    with pytest.raises(nb.NavbakeError, match=message):
        budget.request(**{"agent": 0, "start": START, "goal": GOAL, **options})
    assert len(budget) == 0
