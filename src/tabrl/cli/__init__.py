"""The command line. Each command reads its arguments, calls the public API and prints; it imports only when it runs."""

from tabrl.cli.app import app, main
from tabrl.cli.book import book
from tabrl.cli.catalogues import agents, worlds
from tabrl.cli.check import check
from tabrl.cli.doctor import doctor
from tabrl.cli.lab import lab
from tabrl.cli.options import OPEN_ENDED
from tabrl.cli.show import show
from tabrl.cli.solve import solve
from tabrl.cli.sweep import sweep
from tabrl.cli.train import compare, train
from tabrl.cli.watch import play, watch

app.command(context_settings=OPEN_ENDED)(train)
app.command(context_settings=OPEN_ENDED)(compare)
app.command()(doctor)
app.command(context_settings=OPEN_ENDED)(sweep)
app.command()(check)
app.command()(solve)
app.command()(show)
app.command(context_settings=OPEN_ENDED)(watch)
app.command()(play)
app.command()(lab)
app.command()(book)
app.command()(worlds)
app.command()(agents)

__all__ = ["app", "main"]
