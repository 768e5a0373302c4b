import random
from dataclasses import dataclass
from enum import Enum


class Move(Enum):
    UP = (0, 1)
    DOWN = (0, -1)
    LEFT = (-1, 0)
    RIGHT = (1, 0)


@dataclass(frozen=True)
class Cell:
    x: int
    y: int


class Maze:
    def reset(self):
        self.here = Cell(0, 0)
        return self.here

    def step(self, move):
        dx, dy = move.value
        there = Cell(self.here.x + dx, self.here.y + dy)
        if 0 <= there.x < 5 and 0 <= there.y < 4 and there != Cell(2, 1):
            self.here = there
        won = self.here == Cell(4, 3)
        return self.here, (1.0 if won else -0.04), won, {}


class Agent:
    def __init__(self):
        self.values, self.waiting = {}, None

    def row(self, cell):
        return self.values.setdefault(cell, {move: 0.0 for move in Move})

    def choose(self, cell):
        if random.random() < 0.2:
            return random.choice(list(Move))
        return max(Move, key=self.row(cell).get)

    def nudge(self, cell, move, goal):
        row = self.row(cell)
        row[move] += 0.3 * (goal - row[move])

    def step(self, cell, move, reward, done):
        if self.waiting:
            c, m, r = self.waiting
            self.nudge(c, m, r + 0.9 * self.row(cell)[move])
        self.waiting = None if done else (cell, move, reward)
        if done:
            self.nudge(cell, move, reward)


random.seed(5)
maze, agent = Maze(), Agent()
for _ in range(120):
    cell, done = maze.reset(), False
    while not done:
        move = agent.choose(cell)
        after, reward, done, _ = maze.step(move)
        agent.step(cell, move, reward, done)
        cell = after
input("Press Enter to finish")
