import random

random.seed(3)


class Track:
    at = 0

    def step(self, speed):
        self.at += speed + random.choice([0, 1])
        if self.at >= 9:
            self.at = 0
            return 0, 5 - 3 * speed, True
        return self.at, -1, False


track, q, s = Track(), {}, 0
for _ in range(4000):
    a = random.choice([1, 2]) if random.random() < 0.2 else max([1, 2], key=lambda b: q.setdefault((s, b), 0))
    s2, r, lap = track.step(a)
    best = max(q.setdefault((s2, b), 0) for b in [1, 2])
    q[s, a] = q.get((s, a), 0) * 0.8 + 0.2 * (r + (0 if lap else 0.9 * best))
    s = s2
