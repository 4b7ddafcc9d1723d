"""Talking to Temporal. Owns temporalio, with worker.py.

A workflow is one activity that Temporal tries until it returns. That never repeats a run, because the journal
decides at each try what is left to do.
"""

import asyncio
import os
from collections.abc import Mapping
from datetime import timedelta

from temporalio import workflow
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import RetryPolicy, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from orgos.adapters.temporal.options import API_KEY, Server
from orgos.files import text
from orgos.files.errors import OrgosError

# Users' servers have these two names stored, so they never change.
WORKFLOW = "orgos.slot"
ACTIVITY = "orgos.work"
_TIMEOUT = timedelta(seconds=15)


@workflow.defn(name=WORKFLOW, sandboxed=False)
class SlotWorkflow:
    """Its id is the slot's."""

    @workflow.run
    async def run(self, queue: str, heartbeat: float) -> str:
        outcome: str = await workflow.execute_activity(
            ACTIVITY,
            workflow.info().workflow_id,
            task_queue=queue,
            heartbeat_timeout=timedelta(seconds=heartbeat),
            start_to_close_timeout=timedelta(days=365),  # each run has its own timeout
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=30)),
        )
        return outcome


async def connect(server: Server) -> Client:
    api_key = os.environ.get(API_KEY) or None
    tls = server.tls or api_key is not None  # a key is never sent in the clear
    connecting = Client.connect(server.address, namespace=server.namespace, api_key=api_key, tls=tls)
    try:
        return await asyncio.wait_for(connecting, _TIMEOUT.total_seconds())
    except (RuntimeError, ValueError, TimeoutError) as error:
        raise unreachable(server, error) from None


def start_workflows(server: Server, queues: Mapping[str, str]) -> dict[str, str]:
    """Start a workflow for each slot, on its queue. Returns those whose workflow is over, and how it ended."""
    try:
        return asyncio.run(_start_workflows(server, queues))
    except RPCError as error:
        raise unreachable(server, error) from None


def unreachable(server: Server, error: Exception) -> OrgosError:
    cause = text.one_line(str(error), limit=200) or "no answer"
    return OrgosError(
        f"cannot use Temporal at {server.address} ({cause}). "
        "Start the server, or mend 'temporal:' in company/company.yaml."
    )


async def _start_workflows(server: Server, queues: Mapping[str, str]) -> dict[str, str]:
    client = await connect(server)
    endings = {}
    for slot_id, queue in queues.items():
        try:
            await client.start_workflow(
                SlotWorkflow.run,
                args=(queue, server.heartbeat),
                id=slot_id,
                # Workers take workflows only from the shared queue. It is the activity that goes to `queue`.
                task_queue=server.queue,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                rpc_timeout=_TIMEOUT,
            )
        except WorkflowAlreadyStartedError:
            # Open slots are handed over again and again, so this is usual. It matters only if that one is over.
            existing = await client.get_workflow_handle(slot_id).describe(rpc_timeout=_TIMEOUT)
            if existing.status and existing.status != WorkflowExecutionStatus.RUNNING:
                endings[slot_id] = existing.status.name.lower()
    return endings
