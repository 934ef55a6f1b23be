"""Runs the jobs, in a process of their own or in a thread of the web process."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from asgiref.sync import sync_to_async
from django.db import connections
from procrastinate import PsycopgConnector
from procrastinate.contrib.django import app, connector_params

from search.jobs.batches import LANES, resume_batches

CONCURRENCY = LANES + 4


def run_worker(*, handle_signals: bool) -> None:
    """Returns when told to stop, and returns or raises if the database goes: then call it again."""
    asyncio.run(_run(handle_signals))


async def _run(handle_signals: bool) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(CONCURRENCY + 1))
    # Not replace_connector(): other threads must go on deferring jobs inside their transactions.
    worker = app.with_connector(PsycopgConnector(kwargs=connector_params(), min_size=1, max_size=2))
    try:
        async with worker.open_async():
            await sync_to_async(resume_batches.defer)()
            await worker.run_worker_async(
                concurrency=CONCURRENCY,
                delete_jobs="successful",
                install_signal_handlers=handle_signals,
            )
    finally:
        # Periodic jobs are deferred over a connection of Django's, which may now be dead.
        await sync_to_async(connections.close_all)()
