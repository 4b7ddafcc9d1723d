"""`orgos worker`: takes slots from the shared queue and from this machine's own."""

import asyncio
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError
from temporalio.worker import Worker

from orgos.adapters.temporal import options, server
from orgos.adapters.temporal.slot_work import SlotWork
from orgos.core.company import Company
from orgos.core.state import settings as company_settings
from orgos.features.sync import settings, ticks
from orgos.files.errors import OrgosError

SLOTS_AT_ONCE = 16  # from each of the two queues; the company's `concurrency` limits the agents among them
# Temporal's `heartbeat` is the silence after which a worker is dead, so several beats must fit into it.
_BEATS_MADE_PER_TIMEOUT = 6
_BEATS_SENT_PER_TIMEOUT = 3  # at least: the library holds back those that come faster
_IDLE_PAUSE = 5  # seconds between looks at whether a sync is due


def serve(company: Company, log: Callable[[str], None]) -> None:
    """Until SIGINT or SIGTERM. The runs that are going then are stopped, and journalled as interrupted."""
    ticks.sync_if_due(company)
    with company.read() as snap:
        if snap.config(settings.Keys).need().engine != settings.TEMPORAL:
            raise OrgosError("a worker has nothing to do here. Add: engine: temporal", company_settings.PATH)
        temporal = options.read_server(snap)
    with ThreadPoolExecutor(max_workers=2 * SLOTS_AT_ONCE) as threads:
        asyncio.run(_WorkerProcess(company, temporal, threads, log).serve())


class _WorkerProcess:
    def __init__(
        self,
        company: Company,
        temporal: options.Server,
        threads: ThreadPoolExecutor,
        log: Callable[[str], None],
    ) -> None:
        self._company = company
        self._temporal = temporal
        self._threads = threads
        self._log = log

    async def serve(self) -> None:
        client = await server.connect(self._temporal)
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        try:
            await client.count_workflows()  # an unknown namespace fails here, in words
        except RPCError as error:
            raise server.unreachable(self._temporal, error) from None
        shared_queue = self._temporal.queue
        own_queue = self._temporal.queue_of(self._company.machine)
        async with (
            self._listen(client, shared_queue, workflows=[server.SlotWorkflow]),
            self._listen(client, own_queue, workflows=[]),
        ):
            self._log(f"working as {self._company.machine}, on the queues {shared_queue} and {own_queue}")
            while not stopping.is_set():
                # Syncing sends a heartbeat, so that an idle worker is not taken for a silent machine.
                await asyncio.to_thread(ticks.sync_if_due, self._company)
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), timeout=_IDLE_PAUSE)

    @activity.defn(name=server.ACTIVITY)
    async def work(self, slot_id: str) -> str:
        work = SlotWork(self._company, slot_id, self._log)
        # The work blocks, so it has a thread, and this loop stays free to send heartbeats.
        outcome = asyncio.wrap_future(self._threads.submit(work.finish))
        while not outcome.done():
            activity.heartbeat()
            try:
                await asyncio.wait([outcome], timeout=self._temporal.heartbeat / _BEATS_MADE_PER_TIMEOUT)
            except asyncio.CancelledError:
                work.stop.set()  # the worker is stopping, or Temporal has given the slot to another
        try:
            return outcome.result()
        except (OrgosError, OSError) as error:
            self._log(f"{slot_id}: {error}")
            # Temporal then offers the slot again. BENIGN keeps its library from logging a traceback.
            raise ApplicationError(str(error), category=ApplicationErrorCategory.BENIGN) from None

    def _listen(self, client: Client, queue: str, workflows: list[type]) -> Worker:
        return Worker(
            client,
            task_queue=queue,
            workflows=workflows,
            activities=[self.work],
            identity=self._company.machine,
            max_concurrent_activities=SLOTS_AT_ONCE,
            max_heartbeat_throttle_interval=timedelta(
                seconds=self._temporal.heartbeat / _BEATS_SENT_PER_TIMEOUT
            ),
            max_cached_workflows=0,  # or a workflow would wait for the worker that began it, which may be dead
        )
