"""The one table that wires features into the core. Nothing it names is imported until it is needed.

docs/architecture.md says what each hook is given. Those of one name are called in this order.
"""

import os

from orgos.core.company import Company
from orgos.core.hooks import Hook
from orgos.core.state import clone

HOOKS = [
    # core
    Hook("do brief", "orgos.core.reports.brief:job"),
    Hook("do evening-report", "orgos.core.reports.evening:job"),
    Hook("do state", "orgos.core.reports.board:job"),
    # web
    Hook("dashboard", "orgos.cli.web:serve"),
    Hook("secrets", "orgos.web:secrets"),
    # agents
    Hook("runner claude", "orgos.adapters.agents.runner:run"),
    Hook("runner codex", "orgos.adapters.agents.runner:run"),
    Hook("runner openclaw", "orgos.adapters.agents.runner:run"),
    Hook("runner command", "orgos.adapters.agents.runner:run"),
    Hook("ended", "orgos.adapters.agents.notices:ended"),
    Hook("problems", "orgos.adapters.agents.notices:problems"),
    Hook("status", "orgos.adapters.agents.context:status"),
    Hook("do openclaw-context", "orgos.adapters.agents.resets:job"),
    # chat
    Hook("settle", "orgos.adapters.chat.channels:meet", "company/company.yaml"),
    Hook("problems", "orgos.adapters.chat.channels:problems", "company/company.yaml"),
    Hook("secrets", "orgos.adapters.chat.channels:secrets"),
    Hook("before_tick", "orgos.adapters.chat.ticks:before", "company/company.yaml"),
    Hook("after_tick", "orgos.adapters.chat.ticks:after", "company/company.yaml"),
    # github
    Hook("before_tick", "orgos.adapters.github.poll:when_due", "company/tasks"),
    Hook("problems", "orgos.adapters.github.settings:problems", "company/tasks"),
    Hook("secrets", "orgos.adapters.github.settings:secrets"),
    # importers
    Hook("boot", "orgos.adapters.importers.linked:for_boot", "company/imports"),
    Hook("problems", "orgos.adapters.importers.linked:problems", "company/imports"),
    # temporal
    Hook("after_tick", "orgos.adapters.temporal.scheduler:hand_over", "company/company.yaml"),
    Hook("problems", "orgos.adapters.temporal.options:problems", "company/company.yaml"),
    Hook("secrets", "orgos.adapters.temporal.options:secrets", "company/company.yaml"),
    Hook("machine_warnings", "orgos.adapters.temporal.options:warnings", "company/company.yaml"),
    # decisions
    Hook("queue", "orgos.features.decisions.showing:items"),
    Hook("boot", "orgos.features.decisions.showing:boot"),
    Hook("evening", "orgos.features.decisions.showing:evening", "company/decisions"),
    Hook("problems", "orgos.features.decisions.doors:problems"),
    Hook("verdict proposal", "orgos.features.decisions.proposals:apply"),
    # deliverables
    Hook("boot", "orgos.features.deliverables.duties:boot"),
    Hook("ended", "orgos.features.deliverables.duties:ended"),
    Hook("problems", "orgos.features.deliverables.duties:problems"),
    Hook("problems", "orgos.features.deliverables.checklist:problems", "protocols/checklists"),
    Hook("proposed", "orgos.features.deliverables.checklist:proposed"),
    Hook("settle", "orgos.features.deliverables.filing:finish", "company/deliverables/.staged"),
    Hook("arrange", "orgos.features.deliverables.results:arrange", "protocols/checklists"),
    Hook("clears", "orgos.features.deliverables.results:clears", "protocols/checklists"),
    # desk
    Hook("number", "orgos.features.desk.numbers:number"),
    Hook("settle", "orgos.features.desk.numbers:keep_shown", ".orgos/numbers.json"),
    Hook("queue", "orgos.features.desk.rules:items", "company/decisions"),
    Hook("queue", "orgos.features.desk.unread:items", "company/briefs"),
    Hook("do attention", "orgos.features.desk.weekly:job"),
    # operations
    Hook("pause", "orgos.features.brakes.pauses:pause"),
    Hook("paused", "orgos.features.brakes.brakes:is_paused"),
    Hook("queue", "orgos.features.brakes.brakes:items"),
    Hook("arrange", "orgos.features.brakes.brakes:arrange"),
    Hook("due", "orgos.features.brakes.wakes:requests"),
    Hook("veto", "orgos.features.brakes.guard:veto"),
    Hook("step", "orgos.features.brakes.guard:step"),
    Hook("blocked", "orgos.features.brakes.budgets:blocked"),
    Hook("reserve", "orgos.features.brakes.budgets:reserve"),
    Hook("reserve", "orgos.features.brakes.wakes:reserve"),
    Hook("reserve", "orgos.features.brakes.loops:reserve"),
    Hook("started", "orgos.features.brakes.loops:started"),
    Hook("started", "orgos.features.brakes.storms:started"),
    Hook("ended", "orgos.features.brakes.budgets:ended"),
    Hook("ended", "orgos.features.brakes.wakes:ended"),
    Hook("ended", "orgos.features.brakes.failures:ended"),
    Hook("ended", "orgos.features.health.heartbeat:ended"),
    Hook("problems", "orgos.features.brakes.limits:problems"),
    Hook("problems", "orgos.features.health.health:problems"),
    Hook("problems", "orgos.features.health.heartbeat:problems"),
    Hook("do health", "orgos.features.health.health:job"),
    Hook("do health-digest", "orgos.features.health.health:digest"),
    Hook("prompt heartbeat", "orgos.features.health.heartbeat:prompt"),
    # garden
    Hook("prompt garden", "orgos.features.garden.week:prompt"),
    Hook("ended", "orgos.features.garden.session:gather"),
    Hook("step", "orgos.features.garden.session:gather"),
    Hook("problems", "orgos.features.garden.week:problems", "protocols/schedules.yaml"),
    # gate
    Hook("problems", "orgos.features.gate.settings:problems", "protocols"),
    Hook("started", "orgos.features.gate.watch:started"),
    Hook("ended", "orgos.features.gate.watch:ended"),
    Hook("pulled", "orgos.features.gate.watch:pulled"),
    # knowledge
    Hook("reads", "orgos.features.knowledge.serving:choose"),
    Hook("boot", "orgos.features.knowledge.memory:for_boot"),
    Hook("problems", "orgos.features.knowledge.serving:problems"),
    Hook("queue", "orgos.features.knowledge.unsealed:items"),
    Hook("brief", "orgos.features.knowledge.lessons:for_brief"),
    Hook("settle", "orgos.features.knowledge.lessons:commit_owed"),
    Hook("verdict kernel", "orgos.features.knowledge.proposals:apply"),
    Hook("founded", "orgos.features.knowledge.kernel:seal_first"),
    Hook("do kb-review", "orgos.features.knowledge.review:job"),
    Hook("do kb-pull", "orgos.features.knowledge.vaults:job"),
    # metrics
    Hook("step", "orgos.features.metrics.thresholds:step", "company/company.yaml"),
    Hook("problems", "orgos.features.metrics.thresholds:problems", "company/company.yaml"),
    # sync
    Hook("before_tick", "orgos.features.sync.ticks:before"),
    Hook("after_tick", "orgos.features.sync.ticks:after"),
    Hook("owner", "orgos.features.sync.duties:owner"),
    Hook("home", "orgos.features.sync.duties:home", "company/journal/.shared"),
    Hook("primary", "orgos.features.sync.duties:primary", "company/journal/.shared"),
    Hook("veto", "orgos.features.sync.duties:veto", "company/journal/.shared"),
    Hook("share", "orgos.features.sync.exchange:share", "company/journal/.shared"),
    Hook("alive", "orgos.features.sync.machines:alive", "company/journal/.shared"),
    Hook("problems", "orgos.features.sync.report:problems"),
    Hook("brief", "orgos.features.sync.report:brief"),
    Hook("status", "orgos.features.sync.report:status"),
    Hook("machines", "orgos.features.sync.report:rows", "company/journal/.shared"),
    # tasks
    Hook("settle", "orgos.features.tasks.router:settle", "company/tasks"),
    Hook("ended", "orgos.features.tasks.router:run_ended", "company/tasks"),
    Hook("boot", "orgos.features.tasks.agenda:boot", "company/tasks"),
    Hook("work", "orgos.features.tasks.agenda:has_work", "company/tasks"),
    Hook("queue", "orgos.features.tasks.notices:dead_letters", "company/tasks"),
    Hook("brief", "orgos.features.tasks.notices:brief", "company/tasks"),
    Hook("evening", "orgos.features.tasks.notices:evening", "company/tasks"),
    Hook("problems", "orgos.features.tasks.notices:problems", "company/tasks"),
    Hook("problems", "orgos.features.tasks.workflow:problems", "protocols"),
]


def open_company(root: str | os.PathLike[str] | None = None) -> Company:
    """The company at `root`, else at ORGOS_ROOT, else the nearest one above the current folder."""
    return Company(clone.find_root(root), HOOKS)
