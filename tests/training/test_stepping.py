import pytest
from small_worlds import assert_same_runs, corridor, random_world

import tabrl
from tabrl.errors import InputError

WORLD = random_world()


def test_a_trace_puts_the_numbers_into_the_formula():
    text = str(tabrl.trace(corridor([-1, 10]), "q-learning", 2, initial=[[1, 0], [4, 2]], epsilon=0, gamma=0.9))
    assert "Q(s, a) += α [r + γ max Q(s', ·) - Q(s, a)]" in text
    assert "Q(0, 0) += 0.1 * (-1 + 0.9 * 4 - 1), now 1.16" in text
    assert "Q(1, 0) += 0.1 * (10 + 0.9 * 0 - 4), now 4.6" in text


@pytest.mark.parametrize("name", [name for name in tabrl.algorithms() if name != "random"])
def test_the_arithmetic_shown_gives_the_value_written(name):
    updates = [update for move in tabrl.trace(WORLD, name, 40).moves for update in move.updates]
    assert updates
    for update in updates:
        variables = {"x": update.old}
        exec(f"x {update.arithmetic}", variables)
        assert variables["x"] == pytest.approx(update.new, rel=1e-3, abs=1e-3)


def test_an_update_knows_what_it_read():
    stepper = tabrl.Stepper(corridor([-1, 10]), initial=[[1, 0], [2, 4]])
    assert stepper.step(0).updates[0].read == {("Q", 0, 0), ("Q", 1, 1)}


def test_stepping_skipping_and_going_back_make_one_run():
    stepper = tabrl.Stepper(WORLD, "monte-carlo", run=4, episodes=30)
    stepper.step()
    stepper.skip(10)
    stepper.step()
    earlier = stepper.snapshot()
    stepper.step(1)
    stepper.skip(5)
    stepper.restore(earlier)
    stepper.skip(1000)
    assert_same_runs(stepper.snapshot(), tabrl.train(WORLD, "monte-carlo", first_run=4, runs=1, episodes=30))
    with pytest.raises(InputError, match="spent its budget"):
        stepper.step()


def test_a_wall_raised_under_the_agent_cuts_the_episode():
    stepper = tabrl.Stepper(tabrl.world("gridworld", obstacles=[]), steps=100)
    stepper.step(3)
    stepper.change_world(tabrl.world("gridworld", obstacles=[(0, 1)], blocking=True))
    assert stepper.step().step.truncated
    assert stepper.step(3).step.next_state == 0


@pytest.mark.parametrize("budget", [{"episodes": 500}, {"steps": 500}])
def test_a_skip_can_end_after_so_many_steps(budget):
    quick, slow = (tabrl.Stepper(WORLD, "sarsa", **budget) for _ in range(2))
    quick.skip(500, most_steps=37)
    for _ in range(37):
        slow.step()
    assert quick.steps == 37
    assert (quick.q == slow.q).all() and quick.step() == slow.step()
