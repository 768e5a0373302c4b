import random


class Board:
    def __init__(self):
        self.where = (2, 0)
        self.isEnd = False

    def moves(self, at):
        r, c = at
        around = {"up": (r - 1, c), "down": (r + 1, c), "left": (r, c - 1), "right": (r, c + 1)}
        return {name: to for name, to in around.items() if 0 <= to[0] < 3 and 0 <= to[1] < 4 and to != (1, 1)}

    def step(self, action):
        self.where = self.moves(self.where)[action]
        pay = {(0, 3): 1, (1, 3): -1}.get(self.where, -0.1)
        return self.where, pay, self.where in [(0, 3), (1, 3)]


random.seed(9)
knowledge = {}
for rounds in range(200):
    board = Board()
    here, finished = board.where, False
    while not finished:
        if here not in knowledge:
            knowledge[here] = {}
            for name in board.moves(here):
                knowledge[here][name] = 0
        if random.uniform(0, 1) <= 0.3:
            choice = random.choice(list(knowledge[here]))
        else:
            choice = max(knowledge[here], key=knowledge[here].get)
        there, pay, finished = board.step(choice)
        best = max(knowledge.get(there, {}).values(), default=0)
        knowledge[here][choice] = round(knowledge[here][choice] + 0.2 * (pay + 0.9 * best - knowledge[here][choice]), 4)
        here = there
