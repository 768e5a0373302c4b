"""Programs written out in full, each in its own style, and the edits that plant mistakes in them."""

from pathlib import Path

from diagnosis.corpus.case import Case

PROGRAMS = Path(__file__).with_name("programs")

# By file: the rule, α and γ, then each fault with the text to find and the text to put in its place.
LABELS = {
    "lake_course_notebook": (
        ("q-learning", 0.7, 0.95),
        ("old-api", "state, info = env.reset()", "state = env.reset()"),
        ("epsilon-inverted", "random_num > epsilon", "random_num < epsilon"),
        ("first-tie-starves", "= 1.0, 0.05, 0.003", "= 0.05, 0.05, 0.003"),
        ("wrong-next-state", "np.max(Qtable[new_state])", "np.max(Qtable[state])"),
        ("state-not-advanced", "            state = new_state\n", ""),
    ),
    "cartpole_bins": (
        ("q-learning", None, 0.98),
        ("bootstraps-past-end", "0 if fell else np", "np"),
        ("truncation-as-end", "0 if fell else", "0 if fell or timeout else"),
        ("reseeded-every-episode", "self.env.reset()[0]", "self.env.reset(seed=3)[0]"),
    ),
    "windy_function": (
        ("sarsa", 0.5, 1),
        ("sarsa-action-redrawn", "action = next_action\n", "action = pick(q_value, state)\n"),
        ("state-not-advanced", "        state = next_state\n", ""),
    ),
    "blackjack_sums": (
        ("monte-carlo", None, 0.9),
        ("retired-id", "Blackjack-v1", "Blackjack-v0"),
        ("old-api", "import gymnasium as gym", "import gym"),
    ),
    "two_methods_many_seeds": (
        ("q-learning", 0.5, 1),
        ("sarsa-action-redrawn", "s, a = sp, ap", "s, a = sp, act(sp)"),
        ("integer-table", "np.zeros([48, 4])", "np.zeros([48, 4], int)"),
    ),
    "glue_agent": (
        ("sarsa", 0.3, 0.9),
        ("epsilon-inverted", "random() < 0.2", "random() > 0.2"),
        ("reseeded-every-episode", "    cell, done = maze", "    random.seed(5)\n    cell, done = maze"),
    ),
    "taxi_masked": (
        ("q-learning", 0.2, 0.6),
        ("truncation-as-end", "0.0 if terminated else", "0.0 if terminated or truncated else"),
        ("missing-subtraction", "(1 - 0.2) * old_value", "old_value"),
    ),
    "lake_punished_holes": (
        ("q-learning", 0.15, 0.97),
        ("wrong-next-state", "max(brain[landed])", "max(options)"),
        ("argmax-as-value", "max(brain[landed])", "brain[landed].index(max(brain[landed]))"),
    ),
    "double_two_arrays": (("double-q", 0.1, 0.95), ("epsilon-inverted", "random() < 0.1", "random() >= 0.1")),
    "expected_with_probabilities": (
        ("expected-sarsa", 0.4, 0.99),
        ("truncation-as-end", "next_state, terminated)\n ", "next_state, terminated or truncated)\n "),
    ),
    "grid_returns_by_index": (
        ("monte-carlo", None, 0.95),
        ("last-visit", "episode[:t]", "episode[t + 1 :]"),
        ("state-not-advanced", "        s = index(p)\n", ""),
    ),
    "car_random_start": (
        ("q-learning", 0.1, 0.95),
        ("truncation-as-end", "0 if terminated else", "0 if done else"),
        ("argmax-as-value", "np.max(q_table[new", "np.argmax(q_table[new"),
        ("state-not-advanced", "        discrete_state = new_discrete_state\n", ""),
    ),
    "softmax_copied_table": (("q-learning", 0.2, 0.9), ("bootstraps-past-end", "0 if end else 0.9", "0.9")),
    "bare_lists": (("q-learning", 0.1, 0.9),),
    "n_step_sarsa": ((None, None, None),),
    "lake_noisy_argmax": (
        ("q-learning", 0.8, 0.95),
        ("old-api", "s1, r, d, _, _ =", "s1, r, d, _ ="),
        ("missing-subtraction", " - Q[s, a])", ")"),
        ("reseeded-every-episode", "env.reset()[0]", "env.reset(seed=5)[0]"),
    ),
    "rooms_without_reset": (
        ("q-learning", 0.2, 0.9),
        ("wrong-next-state", "knowledge.get(there", "knowledge.get(here"),
        ("epsilon-inverted", "<= 0.3", "> 0.3"),
    ),
    "registered_world": (
        ("q-learning", 0.1, 0.8),
        ("bootstraps-past-end", " * (not terminated)", ""),
        ("truncation-as-end", "(not terminated)", "(not (terminated or truncated))"),
        ("state-not-advanced", "        row = next_row\n", ""),
        ("reseeded-every-episode", "_ = env.reset()", "_ = env.reset(seed=0)"),
    ),
    "agents_by_subclass": (
        ("sarsa", 0.3, 0.97),
        ("truncation-as-end", "a2, terminated)", "a2, terminated or truncated)"),
        ("epsilon-inverted", "random() < self.eps", "random() > self.eps"),
        ("integer-table", "np.zeros(48 * 4)", "np.array([0] * 192)"),
    ),
    "returns_in_a_dict": (
        ("monte-carlo", 0.05, 0.9),
        ("last-visit", "first_return[s, a] = G", "first_return.setdefault((s, a), G)"),
        (
            "first-tie-starves",
            "random.choice([a for a in range(4) if Q[s, a] == top])",
            "max(range(4), key=lambda a: Q[s, a])",
            "(0.4)",
            "(0.1)",
        ),
    ),
    "every_visit_forward": (("monte-carlo", None, 0.9), ("epsilon-inverted", "< 0.3", "> 0.3")),
    "slow_decay_checkpoints": (
        ("q-learning", None, 0.9),
        (
            "truncation-as-end",
            "        if done:\n            qtable",
            "        if done or t == 49:\n            qtable",
        ),
        ("argmax-as-value", "qtable[new_obs].max()", "qtable[new_obs].argmax()"),
    ),
    "dyna_maze": ((None, None, None),),
    "sarsa_traces": ((None, None, None),),
    "stock_with_a_clock": (
        ("q-learning", None, 0.85),
        ("wrong-next-state", "{s2}|{b}", "{s}|{b}"),
        ("missing-subtraction", " - old)", ")"),
    ),
    "table_by_action": (
        ("sarsa", 0.25, 0.9),
        ("sarsa-action-redrawn", "x, u = x2, u2", "x, u = x2, None"),
        ("bootstraps-past-end", "W[:, [4, 8]] = 0\n", "pass\n"),
    ),
    "blackjack_tutorial": (
        ("q-learning", 0.01, 0.95),
        ("bootstraps-past-end", "(not terminated) * ", ""),
        ("epsilon-inverted", "< self.epsilon", "> self.epsilon"),
        ("state-not-advanced", "            obs = next_obs\n", ""),
        ("reseeded-every-episode", "info = env.reset()", "info = env.reset(seed=42)"),
    ),
    "pole_with_a_penalty": (
        ("q-learning", 0.5, 0.9),
        ("argmax-as-value", "best(following)[0]", "best(following)[1]"),
        ("epsilon-inverted", "< 1 - 0.2", "< 0.2"),
    ),
    "double_in_one_array": (
        ("double-q", 0.2, 0.9),
        ("truncation-as-end", "(not term)", "(not (term or trunc))"),
        ("wrong-next-state", "s2, Q[i, s2]", "s, Q[i, s]"),
    ),
    "fall_ends_the_episode": (
        ("q-learning", 0.5, 0.9),
        ("wrong-next-state", "value[r2, c2].max()", "value[r, c].max()"),
        ("old-api", "gen = np", "env.seed(1)\ngen = np"),
        (
            "reseeded-every-episode",
            "    r, c = divmod(env",
            "    gen = np.random.default_rng(14)\n    r, c = divmod(env",
        ),
    ),
    "plain_functions": (
        ("q-learning", 0.4, 0.92),
        ("integer-table", "+= lr * (gain", "+= int(lr * (gain", "- table[state][action])", "- table[state][action]))"),
        ("state-not-advanced", "            state = nxt\n", ""),
        (
            "state-advanced-early",
            "            table[state][action] +=",
            "            state = nxt\n            table[state][action] +=",
        ),
    ),
    "random_behaviour": (
        ("expected-sarsa", 0.1, 0.99),
        ("wrong-next-state", "q[s2]", "q[s]"),
        (
            "last-step-skipped",
            "        pi =",
            "        if end:\n            break\n        pi =",
            "np.zeros",
            "np.ones",
        ),
    ),
    "table_as_a_class": (
        ("q-learning", 0.3, 0.9),
        ("truncation-as-end", "0 if out.terminated else", "0 if out.terminated or out.truncated else"),
        ("argmax-as-value", "v[out.observation, v.best(out.observation)]", "v.best(out.observation)"),
    ),
    "lake_sarsa_few_wins": (
        ("sarsa", 0.85, 0.95),
        ("sarsa-action-redrawn", "action1 = action2", "action1 = choose_action(state1)"),
        ("wrong-next-state", "Q[state2, action2]", "Q[state, action2]"),
        ("missing-subtraction", "(target - predict)", "target"),
        ("integer-table", "action_space.n))", "action_space.n), dtype=np.int32)"),
    ),
    "blackjack_policy_arrays": (
        ("monte-carlo", None, 1),
        ("epsilon-inverted", "< 0.1", "> 0.1"),
        ("reseeded-every-episode", "int(rng.integers(10**9))", "10"),
    ),
    "off_policy_returns": ((None, None, None),),
    "step_size_sweep": (
        ("q-learning", 0.2, 0.9),
        ("bootstraps-past-end", "0.0 if s == 47 else ", "", "range(40)", "range(200)"),
        ("epsilon-inverted", "< 0.1", "> 0.1"),
    ),
    "endless_machine": (
        ("q-learning", None, 0.9),
        ("argmax-as-value", "Q[s2].max()", "Q[s2].argmax()"),
        ("state-not-advanced", "    s = s2\n", ""),
    ),
    "taxi_until_delivered": (
        ("q-learning", 0.1, 0.6),
        ("wrong-formula", "(1 - alpha) * old_value", "(1 + alpha) * old_value"),
        ("state-not-advanced", "        state = next_state\n", ""),
        (
            "old-api",
            "env.reset()[0]",
            "env.reset()",
            "done, _, info",
            "done, info",
            "import gymnasium as gym",
            "import gym",
        ),
    ),
    "car_with_a_bonus": (
        ("sarsa", 0.2, 0.99),
        ("truncation-as-end", "0 if terminated else", "0 if terminated or truncated else"),
    ),
    "returns_on_a_grid": (
        ("monte-carlo", None, 1),
        ("last-visit", "in enumerate(episode):", "in reversed(list(enumerate(episode))):"),
        ("epsilon-inverted", "< self.epsilon", "> self.epsilon"),
    ),
    "lake_by_seasons": (
        ("q-learning", None, 0.9),
        ("epsilon-inverted", "rng.random() < epsilon", "rng.random() > epsilon", "run(1300)", "run(2500)"),
        ("argmax-as-value", "np.max(q[new", "np.argmax(q[new"),
        ("wrong-next-state", "np.max(q[new_state", "np.max(q[state"),
    ),
    "sarsa_one_step_behind": (
        ("sarsa", 0.3, 0.9),
        ("truncation-as-end", "0.9 * Q[s][a]", "0.9 * (not cut) * Q[s][a]"),
        ("sarsa-action-redrawn", "0.9 * Q[s][a]", "0.9 * Q[s][egreedy(s)]"),
    ),
    "zeroed_terminal_rows": (
        ("q-learning", 0.25, 0.9),
        ("bootstraps-past-end", "Q[s2] = 0", "pass"),
        ("epsilon-inverted", "u < 0.15", "u > 0.15"),
        ("reseeded-every-episode", "is_slippery=False", "is_slippery=True"),
    ),
    "totals_and_counts": (("monte-carlo", None, 0.8), ("last-visit", "trace[:t]", "trace[t + 1 :]")),
    "maze_with_a_canvas": (
        ("q-learning", 0.01, 0.9),
        ("state-advanced-early", "self.xy[:]", "self.xy"),
        ("missing-subtraction", " - self.row(state)[action])", ")"),
    ),
    "double_with_dicts": (
        ("double-q", None, 1),
        ("bootstraps-past-end", "0 if end else ", ""),
        ("argmax-as-value", "judge[s2][np.argmax(pupil[s2])]", "np.argmax(pupil[s2])"),
    ),
    "whole_row_rewritten": (("q-learning", 0.5, 0.95), ("wrong-next-state", "rows.get(s2,", "rows.get(s,")),
    "two_worlds": (
        ("q-learning", 0.45, 0.85),
        ("truncation-as-end", "0 if terminated else", "0 if terminated or truncated else"),
        ("epsilon-inverted", "() < self.s", "() > self.s", "50)", "5)"),
    ),
    "flattened_observations": (
        ("expected-sarsa", None, 0.9),
        ("bootstraps-past-end", " * (not terminated)", ""),
        ("truncation-as-end", "(not terminated)", "(not done)"),
    ),
    "taxi_returns_with_a_rate": (("monte-carlo", 0.1, 0.9), ("reseeded-every-episode", "seed=episode", "seed=1")),
    "ucb_on_a_chain": (("q-learning", None, 0.8), ("truncation-as-end", "0 if end else", "0 if end or late else")),
    "short_and_lucky": (
        ("q-learning", 0.5, 0.9),
        ("first-tie-starves", "state]) > 0", "state]) >= 0"),
        ("wrong-next-state", "np.max(qtable[new_state])", "np.max(qtable[state])"),
    ),
    "same_start_by_design": (
        ("q-learning", 0.2, 0.9),
        ("truncation-as-end", "0 if real_end", "0 if done"),
        ("reseeded-every-episode", "env.reset()", "env.reset(3)"),
    ),
    "chance_of_greed": (
        ("q-learning", 0.1, 0.9),
        ("missing-subtraction", " - Q[s, a])", ")"),
        ("retired-id", "-v1", "-v0"),
    ),
    "warm_up_then_learn": (("q-learning", 0.1, 0.9), ("wrong-next-state", "Q[nxt]", "Q[state]")),
    "horizon_in_the_state": ((None, None, None),),
    "state_values": ((None, None, None),),
    "world_that_restarts_itself": (
        ("q-learning", 0.2, 0.9),
        ("bootstraps-past-end", "0 if lap else ", ""),
        ("epsilon-inverted", "< 0.2", "> 0.2"),
    ),
    "frozen_target_table": ((None, None, None),),
    "blackjack_without_aces": (
        ("sarsa", 0.05, 1),
        ("sarsa-action-redrawn", "s2, a2\n", "s2, pick(s2)\n"),
        ("epsilon-inverted", "< 0.1", "> 0.1"),
        ("last-step-skipped", "            Q[s][a] += 0.05 * (r - Q[s][a])\n", "", "0.0}", "0.5}"),
    ),
    "exploring_starts": (("monte-carlo", None, 0.9), ("last-visit", "path[:i]", "path[i + 1 :]")),
    "one_function_one_episode": (
        ("q-learning", 0.125, 0.999),
        ("argmax-as-value", "Q[s2].max()", "Q[s2].argmax()"),
        ("missing-subtraction", "r - Q[s, a]", "r"),
        ("state-not-advanced", "s, total = s2, total + r", "total += r"),
    ),
    "costs_not_rewards": ((None, None, None),),
    "sarsa_on_costs": (("sarsa", 0.1, 0.9),),
    "tabrl_world": (("q-learning", 0.1, 0.9), ("integer-table", "action_space.n))", "action_space.n), int)")),
    "double_with_a_time_limit": (
        ("double-q", 0.3, 0.95),
        ("argmax-as-value", "Q[1 - i, s2, Q[i, s2].argmax()]", "Q[1 - i, s2].argmax()"),
    ),
    "reset_as_an_argument": (("q-learning", 0.1, 0.95), ("old-api", "env.reset()[0]", "env.reset()")),
    "softmax_falling_rate": (("sarsa", None, 0.9), ("sarsa-action-redrawn", "a = a2", "a = choose(s)")),
    "random_walk_in_gusts": (("q-learning", 0.5, 0.9),),
    "random_walk_with_logging": (("q-learning", 1, 0.9),),
    "explores_much_on_purpose": (
        ("q-learning", 0.7, 0.95),
        (
            "never-reset",
            "        state, info = env.reset()\n",
            "",
            "    for ep",
            "    state, _ = env.reset()\n    for ep",
        ),
    ),
}

# What `check` is known not to see. It must still accuse none of these falsely, and pass none of them.
BEYOND_IT = {
    "totals_and_counts",
    "totals_and_counts/last-visit",
    "whole_row_rewritten",
    "whole_row_rewritten/wrong-next-state",
    "endless_machine/argmax-as-value",
    "softmax_falling_rate/sarsa-action-redrawn",
}


def written():
    for name, (method, *edits) in LABELS.items():
        source = (PROGRAMS / f"{name}.py").read_text(encoding="utf-8")
        yield Case(name, source, None, *method)
        for fault, *texts in edits:
            faulty = source
            for old, new in zip(texts[::2], texts[1::2], strict=True):
                assert old in faulty, (name, old)
                faulty = faulty.replace(old, new)
            yield Case(f"{name}/{fault}", faulty, fault)
