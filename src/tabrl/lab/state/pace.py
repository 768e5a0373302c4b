"""How long a comparison will take, judged from how it has begun."""

from time import monotonic

TRIAL_SECONDS = 3  # of training, before there is a forecast


class Pace:
    def __init__(self, agents: int) -> None:
        self.fraction = 0.0  # of the whole comparison
        self._agents, self._finished, self._latest = agents, 0, 0.0
        self._spent, self._longest_wait = 0.0, 0.0
        self._heard: float | None = None

    def note(self, fraction: float) -> None:
        """The agents train in turn, and each reports its own fraction."""
        now = monotonic()
        wait = 0.0 if self._heard is None else now - self._heard
        self._heard, self._spent, self._longest_wait = now, self._spent + wait, max(self._longest_wait, wait)
        self._finished += fraction < self._latest or self._latest == 1
        self._latest, self.fraction = fraction, min(1.0, (self._finished + fraction) / self._agents)

    @property
    def seconds(self) -> float:
        """The forecast for the whole, or 0 until there is one. The longest wait, perhaps a compile, is left out."""
        training = self._spent - self._longest_wait
        return training / max(self.fraction, 1e-9) if training >= TRIAL_SECONDS else 0.0

    def __str__(self) -> str:
        left = round(self.seconds * (1 - self.fraction))
        return f"Training: about {left:,} s more. Fewer runs or episodes are quicker." if left else "Training"
