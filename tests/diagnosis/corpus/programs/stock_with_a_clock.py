import random

random.seed(21)


class Shop:
    """Order 0 to 2 items a day. The year never really ends, so the last day is only a cut."""

    def reset(self):
        self.stock, self.day = 0, 0
        return self.stock

    def step(self, order):
        self.stock = min(5, self.stock + order)
        sold = min(self.stock, random.randint(0, 2))
        self.stock -= sold
        self.day += 1
        return self.stock, 3 * sold - order - 0.2 * self.stock, self.day == 30, {}


shop, q, n = Shop(), {}, {}
for year in range(150):
    s, done = shop.reset(), False
    while not done:
        a = random.randrange(3) if random.random() < 0.5 else max(range(3), key=lambda b: q.get(f"{s}|{b}", 10))
        s2, profit, done, _ = shop.step(a)
        key = f"{s}|{a}"
        n[key] = n.get(key, 0) + 1
        old = q.get(key, 10)
        q[key] = old + 10 / (20 + n[key]) * (profit + 0.85 * max(q.get(f"{s2}|{b}", 10) for b in range(3)) - old)
        s = s2
