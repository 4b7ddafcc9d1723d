"""The features that orgos runs with."""

from orgos.adapters.agents.feature import Agents
from orgos.adapters.chat.feature import Chat
from orgos.adapters.github.feature import GitHub
from orgos.adapters.importers.feature import Importers
from orgos.adapters.temporal.feature import Temporal
from orgos.core.built_in import BuiltIn
from orgos.core.feature import Feature
from orgos.features.away.feature import Away
from orgos.features.brakes.feature import Brakes
from orgos.features.decisions.feature import Decisions
from orgos.features.deliverables.feature import Deliverables
from orgos.features.desk.feature import Desk
from orgos.features.garden.feature import Garden
from orgos.features.gate.feature import Gate
from orgos.features.goals.feature import Goals, GoalsKey
from orgos.features.health.feature import Health
from orgos.features.inbound.feature import Inbound
from orgos.features.knowledge.feature import Knowledge
from orgos.features.meetings.feature import Meetings
from orgos.features.metrics.feature import Metrics
from orgos.features.receipts.feature import Receipts
from orgos.features.serve.feature import Serve
from orgos.features.sync.feature import Sync
from orgos.features.talk.feature import Talk
from orgos.features.tasks.feature import Tasks, WorkflowCheck
from orgos.features.team.feature import TeamChanges

# They are asked in this order, which decides whose veto stands, and the order of a boot's parts and of events.
FEATURES: list[Feature] = [
    Serve(),
    Receipts(),  # early, so that an undo is finished before another feature reads its files
    TeamChanges(),  # likewise for a rename or a retirement
    Agents(),
    Chat(),
    GitHub(),
    Importers(),
    Temporal(),
    Decisions(),
    Deliverables(),
    Desk(),
    Talk(),  # before the brakes, to which a request that it answers would look unanswered
    Brakes(),
    Health(),
    Garden(),
    Gate(),
    Inbound(),
    Knowledge(),
    Meetings(),
    Metrics(),
    Sync(),
    Tasks(),
    WorkflowCheck(),
    Goals(),
    GoalsKey(),
    Away(),  # after the others, so that the page on return has all that they have recorded
]


def all_features() -> list[Feature]:
    """The core's own declarations, and then the features."""
    return [BuiltIn(), *FEATURES]
