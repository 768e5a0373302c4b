"""The peer for learning speed: Q-learning tuned for JAX, with every advantage.

It uses float32, records no curves, handles only deterministic worlds, draws its random bits in blocks, and its compile
time is left out. The runs are vectorised, and each carries its current row of Q from one step to the next.
"""

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np

BLOCK = 256


def jax_trainer(env_id, runs, steps, alpha=0.1, gamma=0.9, epsilon=0.1):
    """A compiled function that trains the runs and returns their tables."""
    env = gymnasium.make(env_id)
    n_states, n_actions = env.observation_space.n, int(env.action_space.n)
    outcomes = jnp.array(
        [[by_action[a][0][1:] for a in range(n_actions)] for by_action in env.unwrapped.P.values()], "f4"
    )
    start_states = jnp.array(env.unwrapped.initial_state_distrib.nonzero()[0], "i4")
    time_limit = env.spec.max_episode_steps or steps

    def scaled(sixteen_bits, count):
        return sixteen_bits.astype("i4") * count >> 16

    def move(run, bits):
        table, state, values, age = run
        coin, die = bits & 0xFFFF, bits >> 16
        best_so_far = jnp.cumsum(values == values.max())
        best = jnp.argmax(best_so_far > scaled(die, best_so_far[-1]))
        action = jnp.where(coin < round(epsilon * 2**16), scaled(die, n_actions), best).astype("i4")
        outcome = outcomes[state, action]
        following, ended = outcome[0].astype("i4"), outcome[2] > 0
        error = outcome[1] + gamma * jnp.where(ended, 0, table[following].max()) - values[action]
        table = table.at[state, action].set(values[action] + alpha * error, mode="promise_in_bounds")
        restart = ended | (age + 1 >= time_limit)
        fresh = start_states[scaled(bits * np.uint32(0x9E3779B1) >> 16, len(start_states))]
        state = jnp.where(restart, fresh, following)
        return (table, state, table[state], jnp.where(restart, 0, age + 1)), None

    def many_moves(run, key):
        return jax.lax.scan(move, run, jax.random.bits(key, (BLOCK,), "uint32"))[0], None

    def one_run(key):
        untrained = jnp.zeros((n_states, n_actions)), start_states[0], jnp.zeros(n_actions), jnp.int32(0)
        return jax.lax.scan(many_moves, untrained, jax.random.split(key, steps // BLOCK))[0][0]

    all_runs, keys = jax.jit(jax.vmap(one_run)), jax.random.split(jax.random.key(0), runs)
    return lambda: all_runs(keys).block_until_ready()
