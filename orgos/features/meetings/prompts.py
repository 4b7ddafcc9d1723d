"""What a member is asked in its turn."""

from orgos.core.state.snapshot import command
from orgos.features.meetings import order, transcript
from orgos.features.meetings.record import Meeting
from orgos.files import text

_TRANSCRIPT_FRACTION = 0.4  # of the role's boot


def compose(meeting: Meeting, turn: order.NextTurn, *, boot_tokens: int) -> str:
    blocks = [
        f"You are in the meeting {meeting.id}. {transcript.describe_members(meeting)} The topic:",
        text.quoted(meeting.topic),
        *_said_so_far(meeting, room=boot_tokens * _TRANSCRIPT_FRACTION),
        _ask_for_conclusion(meeting, turn) if turn.concluding else _ask_for_turn(meeting, turn),
    ]
    return "\n\n".join(blocks)


def _said_so_far(meeting: Meeting, *, room: float) -> list[str]:
    """The latest turns that fit, each whole, and always the last."""
    if not meeting.turns:
        return ["Nobody has spoken yet."]
    shown: list[str] = []
    for turn in reversed(meeting.turns):
        block = transcript.describe_turn(turn)
        room -= text.tokens(block)
        if shown and room < 0:
            break
        shown.insert(0, block)
    opening = "So far, each speaker's words are quoted:"
    if left_out := len(meeting.turns) - len(shown):
        show = command("meeting show", meeting.id)
        opening = f"Left out: the first {text.count(left_out, 'turn')} (`{show}`). {opening}"
    return [opening, *shown]


def _ask_for_turn(meeting: Meeting, turn: order.NextTurn) -> str:
    own_number = meeting.rounds - order.turns_left(meeting, turn.member) + 1
    others = [member for member in meeting.members if member != turn.member]
    return (
        f"It is your turn, {own_number} of at most {meeting.rounds}. Your final answer is what you say, so "
        "keep it short, and leave your inbox for another run. Add something new, disagree, or offer to take "
        f"on a piece of work. A mention such as @{others[0]} gives that member the next turn. "
        "With nothing to add, answer PASS alone."
    )


def _ask_for_conclusion(meeting: Meeting, turn: order.NextTurn) -> str:
    return "\n".join(
        [
            f"The discussion is over. {turn.concluding} You are the chair. First make work of what was agreed, "
            "and hold each member to what it offered:",
            "- `orgos task add 'What to do' --assignee ROLE`",
            "- `orgos signal send --to ROLE --title 'What it must know'`",
            "- `orgos decision ask 'What to decide' --door one-way --why 'The reason'`, for the founder",
            f"Your final answer is the conclusion, which goes to {meeting.caller}: what was decided, who does "
            "what, and what is still open.",
        ]
    )
