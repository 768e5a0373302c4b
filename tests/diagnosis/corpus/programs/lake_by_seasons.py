import gymnasium as gym
import numpy as np


def run(episodes, is_training=True, render=False, q=None):
    env = gym.make('FrozenLake-v1', map_name="4x4", is_slippery=True, render_mode='human' if render else None)
    if is_training:
        q = np.zeros((env.observation_space.n, env.action_space.n))
    learning_rate_a = 0.9
    discount_factor_g = 0.9
    epsilon = 1
    epsilon_decay_rate = 0.001
    rng = np.random.default_rng(0)
    env.action_space.seed(0)
    env.reset(seed=0)
    rewards_per_episode = np.zeros(episodes)
    for i in range(episodes):
        state = env.reset()[0]
        terminated = False
        truncated = False
        while(not terminated and not truncated):
            if is_training and rng.random() < epsilon:
                action = env.action_space.sample()
            else:
                action = np.argmax(q[state,:])
            new_state,reward,terminated,truncated,_ = env.step(action)
            if is_training:
                q[state,action] = q[state,action] + learning_rate_a * (
                    reward + discount_factor_g * np.max(q[new_state,:]) - q[state,action]
                )
            state = new_state
        epsilon = max(epsilon - epsilon_decay_rate, 0)
        if(epsilon==0):
            learning_rate_a = 0.0001
        if reward == 1:
            rewards_per_episode[i] = 1
    env.close()
    return q


if __name__ == '__main__':
    run(3, is_training=False, render=True, q=run(1300))
