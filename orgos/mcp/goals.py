"""Tools for goals."""

from typing import Annotated

from pydantic import Field

from orgos.features.goals import detail, standing, tracking, views
from orgos.mcp.toolset import Toolset, read_only


class GoalTools(Toolset):
    @read_only
    def goal_list(
        self, id: Annotated[str, Field(description="Show this one goal, with its trend and tasks.")] = ""
    ) -> object:
        """List the company's goals and commitments, the worst first, or read one."""
        with self.company.read() as snap:
            if id:
                return detail.as_json(snap, detail.gather(snap, standing.find(snap, id)))
            return {"goals": [views.as_json(snap, goal) for goal in standing.goals(snap).values()]}

    def goal_report(
        self,
        *,
        id: str,
        value: Annotated[str, Field(description="Such as 12400, $1,200 or 35%.")],
        note: Annotated[str, Field(description="Where the number comes from.")] = "",
    ) -> object:
        """Record the current value of a goal that you, or a role below you, own."""
        with self.company.act(self.role) as tx:
            return views.as_json(tx, tracking.report(tx, id, value, note))
