"""Doing a sweep's work on a Dask cluster. Everything goes over the network: no disk need be shared."""

import io
import logging
import marshal
import math
import pickle
import sys
import sysconfig
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from importlib import metadata
from types import CodeType, ModuleType
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator

from tabrl.agents import Algorithm, find_algorithm
from tabrl.errors import InputError
from tabrl.experiments.dispatch import Crew
from tabrl.experiments.plan import Setting
from tabrl.experiments.work import Done, Piece, work_on
from tabrl.worlds import BlackBox

try:
    import cloudpickle
    import distributed
except ImportError as error:
    raise InputError('A cluster needs Dask. Install it with: pip install "dask[distributed]"') from error

CONNECT_SECONDS = 5
RECOUNT_SECONDS = 1
NOISY = ("distributed.client", "distributed.batched")  # their tracebacks would bury our one line
CARRY_ON = "Run the same command to carry on"


@contextmanager
def workers_of(cluster: Any, settings: Sequence[Setting]) -> Iterator[Crew]:
    """`cluster` is a Dask client, which is left open; or a scheduler's address; or a cluster, as of dask-jobqueue."""
    parcel = pack(settings)
    with ExitStack() as stack:
        if not isinstance(cluster, distributed.Client):
            for log in map(logging.getLogger, NOISY):
                stack.callback(log.setLevel, log.level)
                log.setLevel(logging.CRITICAL)
            cluster = stack.enter_context(_connect(cluster))
        yield Workers(cluster, parcel)


def _connect(cluster: Any) -> Any:
    if not (cluster and isinstance(cluster, str)) and not hasattr(cluster, "scheduler_address"):
        raise InputError(f"cluster must be a Dask client or an address such as tcp://host:8786, not {cluster!r}.")
    try:
        return distributed.Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {cluster}. Check the address, or start one with: dask scheduler"
        ) from error


class Workers:
    """The crew of a cluster."""

    def __init__(self, client: Any, parcel: bytes) -> None:
        self.client, self.task = client, _task_for_this_version()
        self._cores, self._counted = -1, -math.inf
        with _explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            for address, problem in client.run(self.task).items():
                _refuse(problem, f"The worker at {address}")
            # Made by a task, and not scattered, so that it outlives the workers that hold it.
            self.parcel = client.submit(bytes, parcel, key=f"tabrl-settings-{uuid.uuid4().hex}")

    def cores(self) -> int:
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            with _explained():
                cores = sum(self.client.nthreads().values())
            if self._cores and not cores:
                logging.getLogger("tabrl").warning("The cluster has no workers. Waiting for one to join.")
            self._cores, self._counted = cores, time.monotonic()
        return self._cores

    def submit(self, pieces: list[Piece], seconds: float) -> Any:
        with _explained():
            order = pickle.dumps((pieces, seconds))
            return self.client.submit(self.task, self.parcel, order, key=f"tabrl-sweep-{uuid.uuid4().hex}")

    def gather(self, futures: list[Any]) -> list[tuple[list[Done], float]]:
        for failure in (future.exception() for future in futures if future.status == "error"):
            if isinstance(failure, distributed.KilledWorker):
                raise InputError(f"Every worker that took one task died. Give them more memory. {CARRY_ON}.")
            raise failure
        with _explained():
            replies = self.client.gather(futures) if futures else []
        for reply in replies:
            _refuse(reply, "A worker that joined later")
        return [pickle.loads(reply) for reply in replies]

    def runs_under_way(self) -> float:
        return 0

    def call_off(self, futures: list[Any]) -> list[Any]:
        if self.client.status == "running":
            self.client.cancel(futures)
        return []


def _task_for_this_version() -> Callable[..., str | bytes | None]:
    """A function that travels whole and takes only bytes, so that it can answer from a worker with no tabrl."""
    wanted = f"tabrl {metadata.version('tabrl')} on Python {sysconfig.get_python_version()}"

    def task(parcel: bytes = b"", order: bytes = b"") -> str | bytes | None:
        import sysconfig
        from importlib import metadata

        version = next((f"tabrl {each.version}" for each in metadata.distributions(name="tabrl")), "no tabrl")
        if (found := f"{version} on Python {sysconfig.get_python_version()}") != wanted:
            return f"has {found}, and this is {wanted}"
        if not order:
            return None
        from tabrl.experiments.cluster import serve

        return serve(parcel, order)

    return task


def _refuse(reply: object, worker: str) -> None:
    if isinstance(reply, str):
        raise InputError(f"{worker} {reply}. Install the same on every machine.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
        raise InputError(f"The connection to the Dask scheduler was lost. {CARRY_ON}.") from error


def serve(parcel: bytes, order: bytes) -> bytes:
    """What a worker does for one task."""
    settings, registered = _unpack(parcel)
    gymnasium.registry.update(registered)
    return pickle.dumps(work_on(settings, *pickle.loads(order)))


@lru_cache(maxsize=2)
def _unpack(parcel: bytes) -> tuple[list[Setting], dict[str, EnvSpec]]:
    try:
        return pickle.loads(parcel)  # type: ignore[no-any-return]
    except ImportError as error:
        raise InputError(f"A worker cannot import {error.name}. Install it on every machine.") from None


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Algorithm) and thing.built_in:
            return find_algorithm, (thing.name,)
        if isinstance(thing, CodeType):  # cloudpickle would drop the file's name, which errors give
            return marshal.loads, (marshal.dumps(thing),)
        return super().reducer_override(thing)


def pack(settings: Sequence[Setting]) -> bytes:
    """The settings, with a copy of whatever code of the user's own they need."""
    boxes = {world for each in settings if isinstance(world := each.setup.world, BlackBox)}
    for box in boxes:
        if not box.copyable:
            raise InputError(
                f"{box.name} cannot be copied, so it cannot go to a cluster. Register it, and give its id."
            )
    registered = {box.recipe[0]: _with_its_code(box.recipe[0]) for box in boxes if box.recipe}
    already = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack, io.BytesIO() as file:
        for name, module in list(sys.modules.items()):
            if name not in already and _is_users_own(name, module):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            Packer(file).dump((list(settings), registered))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"The rule or the world cannot be sent to the workers: {error}.") from error
        return file.getvalue()


def _with_its_code(env_id: str) -> EnvSpec:
    """An environment's registration, holding its class and not just the name of it."""
    spec = gymnasium.registry[env_id]
    maker: Any = load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point
    return replace(spec, entry_point=maker)


def _is_users_own(name: str, module: object) -> bool:
    """Whether a module is a loose file, which workers would not have, and not part of an installed package."""
    if not isinstance(module, ModuleType) or vars(module).get("__name__") != name:
        return False
    file, package = vars(module).get("__file__") or "", name.partition(".")[0]
    installed = package in (*sys.stdlib_module_names, "tabrl") or "site-packages" in file or "dist-packages" in file
    return file.endswith(".py") and not installed
