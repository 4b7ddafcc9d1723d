"""A tool for how a role is doing."""

from typing import Annotated

from pydantic import Field

from orgos.features.team import views
from orgos.mcp.toolset import Toolset, read_only


class TeamTools(Toolset):
    @read_only
    def role_show(
        self, id: str, since: Annotated[str, Field(description="Such as 30d.")] = views.DEFAULT_PERIOD
    ) -> object:
        """Read a role's scorecard for a period, against the one before."""
        with self.company.read() as snap:
            return views.scorecard_json(snap, views.gather(snap, id, since))
