"""Every command, under its heading in `orgos help`. A module is imported only when its command is asked for."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    # mypy sees the real modules, and so checks that each entry below names a command.
    class Modules:
        from orgos.cli import (
            agents,
            away,
            boot,
            brakes,
            brief,
            chat,
            company,
            decisions,
            deliver,
            demo,
            desk,
            doctor,
            garden,
            gate,
            goals,
            history,
            importing,
            kb,
            mcp,
            meetings,
            memory,
            metrics,
            rehearsal,
            runs,
            serve,
            signals,
            start,
            sync,
            talk,
            tasks,
            team,
            web,
        )

else:

    class _ImportOnUse:
        def __getattr__(self, name):
            return import_module(f"orgos.cli.{name}")

    Modules = _ImportOnUse()

SECTIONS: dict[str, dict[str, Callable[[], click.Command]]] = {
    "Every day": {
        "brief": lambda: Modules.brief.brief_,
        "review": lambda: Modules.desk.review,
        "answer": lambda: Modules.desk.answer,
        "talk": lambda: Modules.talk.talk,
        "tell": lambda: Modules.desk.tell_,
        "away": lambda: Modules.away.away,
        "status": lambda: Modules.serve.status_,
        "dashboard": lambda: Modules.web.dashboard,
    },
    "Start": {
        "init": lambda: Modules.start.init_,
        "demo": lambda: Modules.demo.demo,
        "import": lambda: Modules.importing.import_,
        "check": lambda: Modules.company.check_,
        "doctor": lambda: Modules.doctor.doctor,
    },
    "Work": {
        "boot": lambda: Modules.boot.boot_,
        "signal": lambda: Modules.signals.signal,
        "task": lambda: Modules.tasks.task,
        "meeting": lambda: Modules.meetings.meeting_,
        "goal": lambda: Modules.goals.goal,
        "deliver": lambda: Modules.deliver.deliver,
        "checklist": lambda: Modules.deliver.checklist,
        "decision": lambda: Modules.decisions.decision,
        "propose": lambda: Modules.decisions.propose,
        "garden": lambda: Modules.garden.garden,
    },
    "Knowledge": {
        "kb": lambda: Modules.kb.kb,
        "remember": lambda: Modules.memory.remember,
        "lesson": lambda: Modules.memory.lesson,
        "state": lambda: Modules.brief.state,
    },
    "Run": {
        "tick": lambda: Modules.runs.tick_,
        "serve": lambda: Modules.serve.serve,
        "service": lambda: Modules.serve.service_,
        "schedule": lambda: Modules.serve.schedule,
        "run": lambda: Modules.runs.run,
        "pause": lambda: Modules.brakes.pause,
        "resume": lambda: Modules.brakes.resume,
        "context": lambda: Modules.agents.context_,
        "reset": lambda: Modules.agents.reset,
        "rehearse": lambda: Modules.rehearsal.rehearse,
        "dismiss": lambda: Modules.brief.dismiss,
    },
    "Look back": {
        "runs": lambda: Modules.runs.runs_,
        "costs": lambda: Modules.brakes.costs,
        "history": lambda: Modules.history.history,
        "seen": lambda: Modules.boot.seen,
        "attention": lambda: Modules.desk.attention_,
        "metrics": lambda: Modules.metrics.metrics,
        "role": lambda: Modules.team.role,
    },
    "Connect": {
        "gate": lambda: Modules.gate.gate,
        "channel": lambda: Modules.chat.channel,
        "mcp": lambda: Modules.mcp.mcp,
        "sync": lambda: Modules.sync.sync,
        "machine": lambda: Modules.sync.machine,
        "worker": lambda: Modules.sync.worker,
        "schema": lambda: Modules.doctor.schema_,
        "completion": lambda: Modules.company.completion,
    },
}
LOADERS = {name: load for section in SECTIONS.values() for name, load in section.items()}
# What `orgos --help` shows, in the order in which a founder comes to need it. More would not fit a screen of 24 lines.
FIRST_WEEK = (
    "demo",
    "init",
    "doctor",
    "talk",
    "signal",
    "goal",
    "serve",
    "status",
    "brief",
    "review",
    "runs",
    "dashboard",
)
