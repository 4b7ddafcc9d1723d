"""`orgos worker`: takes slots from the shared queue and from this machine's own."""

import asyncio
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import partial

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError
from temporalio.worker import Worker

from orgos.adapters.temporal import options, server, turns
from orgos.core.company import Company
from orgos.core.state import settings as company_settings
from orgos.features.sync import settings, ticks
from orgos.files.errors import OrgosError

SLOTS_AT_ONCE = 16  # from each queue; the company's `concurrency` limits the agents among them


def serve(company: Company, log: Callable[[str], None]) -> None:
    """Until SIGINT or SIGTERM. The runs that are going then are stopped, and journalled as interrupted."""
    ticks.before(company)
    with company.read() as snap:
        if snap.config(settings.Keys).need().engine != settings.TEMPORAL:
            raise OrgosError("a worker has nothing to do here. Add: engine: temporal", company_settings.PATH)
        where = options.server(snap)
    with ThreadPoolExecutor(2 * SLOTS_AT_ONCE) as threads:
        asyncio.run(_Working(company, where, threads, log).serve())


class _Working:
    def __init__(
        self, company: Company, where: options.Server, threads: ThreadPoolExecutor, log: Callable[[str], None]
    ) -> None:
        self._company, self._where, self._threads, self._log = company, where, threads, log

    async def serve(self) -> None:
        client, stopping = await server.connect(self._where), asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        worker = partial(
            Worker,
            client,
            activities=[self.work],
            identity=self._company.machine,
            max_concurrent_activities=SLOTS_AT_ONCE,
            max_heartbeat_throttle_interval=timedelta(seconds=self._where.heartbeat / 3),
            max_cached_workflows=0,  # or a workflow would wait for the worker that began it, which may be dead
        )
        own = self._where.queue_of(self._company.machine)
        try:
            await client.count_workflows()  # an unknown namespace fails here, in words
        except RPCError as error:
            raise server.unreachable(self._where, error) from None
        async with (
            worker(task_queue=self._where.queue, workflows=[server.SlotWorkflow]),
            worker(task_queue=own),
        ):
            self._log(f"working as {self._company.machine}, on the queues {self._where.queue} and {own}")
            while not stopping.is_set():
                await asyncio.to_thread(ticks.before, self._company)  # an idle worker is not a silent machine
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), 5)

    @activity.defn(name=server.ACTIVITY)
    async def work(self, slot: str) -> str:
        stop = threading.Event()
        working = asyncio.wrap_future(self._threads.submit(turns.work, self._company, slot, stop, self._log))
        while not working.done():
            activity.heartbeat()
            try:
                await asyncio.wait([working], timeout=self._where.heartbeat / 6)
            except asyncio.CancelledError:
                stop.set()  # the worker is stopping, or Temporal has given the slot to another
        try:
            return working.result()
        except (OrgosError, OSError) as error:
            self._log(f"{slot}: {error}")
            raise ApplicationError(str(error), category=ApplicationErrorCategory.BENIGN) from None
