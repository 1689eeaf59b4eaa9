"""Runs titles on a cluster of Dask's."""

import logging
import pickle
import signal
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import dask.config
from distributed import Client, KilledWorker, LocalCluster, Security, as_completed

from ..console import LadderError, say
from ..request import Request
from .outcome import Outcome

_LOOPBACK = "127.0.0.1"
_LOCAL_SETTINGS = {
    # Dask's HTTP servers cannot be turned off, and take no key. These leave them nothing to serve.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # No title waits for a busy worker while another is idle.
    "distributed.scheduler.worker-saturation": 1.0,
}


def _start(workers: int) -> LocalCluster:
    """Whoever can reach a cluster can run code in it, so it demands a key that only we have."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=None,  # the programs that a worker starts use the memory, not the worker
        host=_LOOPBACK,
        security=Security.temporary(),
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},  # or it takes port 8787
        silence_logs=logging.CRITICAL,
    )


@contextmanager
def local(workers: int) -> Iterator[Client]:
    with dask.config.set(_LOCAL_SETTINGS), ExitStack() as stack:
        # The workers inherit the mask, so Ctrl-C reaches only us, and we stop them in order.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            cluster = stack.enter_context(_start(workers))
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield stack.enter_context(Client(cluster, set_as_default=False))


@contextmanager
def remote(address: str) -> Iterator[Client]:
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we report its failures
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, set_as_default=False))
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise LadderError(f"no Dask scheduler answers at {address}: {error}") from None
        if not client.nthreads():
            say(f"Waiting for a worker to join {address}")
        yield client


def _reason(error: BaseException) -> str:
    if isinstance(error, KilledWorker):
        return "every worker that took it died; is memory short?"
    if isinstance(error, ImportError):
        return f"{error}; install quality-ladder in the Python of every worker"
    return " ".join([f"{type(error).__name__}:", *str(error).split()])


def outcomes(client: Client, requests: Sequence[Request]) -> Iterator[tuple[int, Outcome]]:
    """Each request's index and outcome, as it ends. Dask gives a lost worker's titles to others."""

    # A local function travels by value. So the scheduler needs no copy of this package, and a
    # worker that lacks one reports it instead of dying.
    def title(request: bytes) -> "Outcome":
        from . import task

        return task.run(pickle.loads(request))

    run = uuid.uuid4().hex
    keys = [("title", run, index) for index in range(len(requests))]
    pickled = [pickle.dumps(request) for request in requests]
    # Nothing else holds the futures, so the cluster forgets each title that we have seen end.
    futures = as_completed(client.map(title, pickled, key=keys), loop=client.loop)
    suspects = []
    for future in futures:
        index = future.key[2]
        try:
            outcome = future.result()
        except Exception as error:
            if isinstance(error, KilledWorker) and len(requests) > 1:
                suspects.append(index)
                continue
            if future.status != "error":
                raise LadderError(
                    "lost the scheduler; the same command goes on from here"
                ) from error
            outcome = Outcome("failed", [_reason(error)])
        yield index, outcome
    # Dask also blames the titles that only waited on the workers that died. Each is tried alone.
    for index in suspects:
        yield from ((index, outcome) for _, outcome in outcomes(client, [requests[index]]))
