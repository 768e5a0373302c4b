import sys
from collections import defaultdict

import gymnasium as gym
import numpy as np


def make_policy(Q, epsilon, nA):
    def policy_fn(observation):
        A = np.ones(nA, dtype=float) * epsilon / nA
        A[np.argmax(Q[observation])] += 1.0 - epsilon
        return A

    return policy_fn


def mc_control(env, num_episodes, discount_factor=0.9, epsilon=0.1):
    returns_sum, returns_count = defaultdict(float), defaultdict(float)
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    policy = make_policy(Q, epsilon, env.action_space.n)
    for i in range(1, num_episodes + 1):
        if i % 1000 == 0:
            print("\rEpisode {}/{}.".format(i, num_episodes), end="")
            sys.stdout.flush()
        episode = []
        state, _ = env.reset()
        for t in range(100):
            action = np.random.choice(np.arange(2), p=policy(state))
            next_state, reward, done, _, _ = env.step(action)
            episode.append((state, action, reward))
            if done:
                break
            state = next_state
        for state, action in set([(tuple(x[0]), x[1]) for x in episode]):
            first = next(i for i, x in enumerate(episode) if x[0] == state and x[1] == action)
            G = sum([x[2] * (discount_factor**i) for i, x in enumerate(episode[first:])])
            returns_sum[(state, action)] += G
            returns_count[(state, action)] += 1.0
            Q[state][action] = returns_sum[(state, action)] / returns_count[(state, action)]
    return Q


np.random.seed(0)
world = gym.make("Blackjack-v1")
world.reset(seed=0)
mc_control(world, 3000)
sys.exit(0)
