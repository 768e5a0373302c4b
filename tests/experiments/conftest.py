import pytest

from tabrl.experiments import api, work


@pytest.fixture
def trained(monkeypatch):
    """The number of runs in each piece that is trained in this process."""
    counts, real = [], work._trained
    monkeypatch.setattr(work, "_trained", lambda *given: counts.append(given[1].runs) or real(*given))
    return counts


@pytest.fixture
def no_figure(monkeypatch):
    """Drawing takes longer than a small sweep does."""
    monkeypatch.setattr(api, "figure_png", lambda sweep: b"")
