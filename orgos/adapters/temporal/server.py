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

ACTIVITY = "orgos.work"
_PATIENCE = timedelta(seconds=15)


@workflow.defn(name="orgos.slot", sandboxed=False)
class SlotWorkflow:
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
    key = os.environ.get(API_KEY) or None
    connecting = Client.connect(
        server.address, namespace=server.namespace, api_key=key, tls=server.tls or bool(key)
    )
    try:
        return await asyncio.wait_for(connecting, _PATIENCE.total_seconds())
    except (RuntimeError, ValueError, TimeoutError) as error:
        raise unreachable(server, error) from None


def hand_over(server: Server, queues: Mapping[str, str]) -> dict[str, str]:
    """Start a workflow for each slot, on its queue. Returns those whose workflow is over, and how it ended."""
    try:
        return asyncio.run(_hand_over(server, queues))
    except RPCError as error:
        raise unreachable(server, error) from None


async def _hand_over(server: Server, queues: Mapping[str, str]) -> dict[str, str]:
    client, over = await connect(server), {}
    for slot, queue in queues.items():
        try:
            await client.start_workflow(
                SlotWorkflow.run,
                args=(queue, server.heartbeat),
                id=slot,
                task_queue=server.queue,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                rpc_timeout=_PATIENCE,
            )
        except WorkflowAlreadyStartedError:
            status = (await client.get_workflow_handle(slot).describe(rpc_timeout=_PATIENCE)).status
            if status and status != WorkflowExecutionStatus.RUNNING:
                over[slot] = status.name.lower()
    return over


def unreachable(server: Server, error: Exception) -> OrgosError:
    return OrgosError(
        f"cannot use Temporal at {server.address} ({text.one_line(str(error), 200) or 'no answer'}). "
        "Start the server, or mend 'temporal:' in company/company.yaml."
    )
