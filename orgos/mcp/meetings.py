"""Tools for meetings."""

from typing import Annotated

from pydantic import Field

from orgos.features.meetings import calling, record, showing
from orgos.files import text
from orgos.mcp.toolset import Toolset, read_only

Id = Annotated[str, Field(description="The meeting's id, or a unique prefix of it.")]


class MeetingTools(Toolset):
    def meeting_start(
        self,
        *,
        topic: Annotated[str, Field(description="The question to settle, with what the members must know.")],
        members: Annotated[
            list[str] | str, Field(description="Roles or departments. Name yourself too, to take part.")
        ],
        chair: Annotated[str, Field(description="Who concludes; by default the first named.")] = "",
        rounds: Annotated[int, Field(ge=1, le=calling.MAX_ROUNDS)] = calling.DEFAULT_ROUNDS,
    ) -> object:
        """Call a meeting, where a signal would not settle a matter. Each turn costs a run.

        Do not wait for it: its conclusion reaches you as a signal. It cannot be called from inside a meeting.
        """
        invitation = calling.Invitation(
            topic=topic, members=text.between_commas(members), chair=chair, rounds=rounds
        )
        with self.company.act(self.role) as tx:
            return showing.as_json(tx, calling.start(tx, invitation))

    @read_only
    def meeting_list(
        self, *, id: Annotated[str, Field(description="Read this meeting, open or not.")] = ""
    ) -> object:
        """List the meetings that are open, or read all that was said in one. kb_search finds older ones."""
        with self.company.read() as snap:
            meetings = [record.find(snap, id)] if id else record.open_meetings(snap)
            return {"meetings": [showing.as_json(snap, meeting) for meeting in meetings]}

    def meeting_say(self, id: Id, text: str) -> object:
        """Add a remark to a meeting of yours, out of turn. In your own turn, your final answer is what you say."""
        with self.company.act(self.role) as tx:
            return showing.as_json(tx, calling.say(tx, id, text))

    def meeting_end(self, id: Id) -> object:
        """End the discussion in a meeting that you called or chair. The chair then has a turn to conclude."""
        with self.company.act(self.role) as tx:
            return showing.as_json(tx, calling.end(tx, id))
