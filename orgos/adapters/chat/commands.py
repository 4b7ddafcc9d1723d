"""What a message from the founder does, and the words that confirm it."""

import re
import traceback
import unicodedata
from typing import Any

from orgos.adapters.chat import channels, markup, pushes, received
from orgos.adapters.chat.outbox import Post
from orgos.adapters.chat.services import Message
from orgos.core.reports import brief, queue
from orgos.core.runner import logs
from orgos.core.schedule import forecast
from orgos.core.signals import inbox
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import pauses
from orgos.features.desk import answers, parse_answer, tell
from orgos.features.serve import status
from orgos.files import text
from orgos.files.errors import OrgosError, nearest

HELP = (
    "Write: 12 yes, 12 no too risky, 12 snooze 2d, @ROLE some words, brief, review, status, pause or resume."
)
LISTED = 30
_COMMANDS = ("brief", "review", "status", "pause", "resume", "help", "start")
_NUMBERED = re.compile(
    r"(?si)(?:(?:orgos )?answer )?[#\[]?(\d{1,9})(?:[\].:,)，：]?\s+|(?=(?:yes|no|done)\b))(\S.*)"
)
_NAME = r"[@＠]([^\s:,，：@＠&]+)"
_ADDRESSED = re.compile(rf"(?s)(?P<to>{_NAME}(?:(?:[\s,，&]|and\b)*+{_NAME})*)[\s:,，：]*(?P<words>.*)")
_SECOND_ORDER = re.compile(rf"(?im)\n[ \t]*(?:{_NAME}|/?(?:pause|resume)(?: \S+)?[ \t]*$)")
# An answer that names no item must not reach a role, which might take it for an approval.
_LOOSE_ANSWER = re.compile(
    r"(#?\d+ )?(y|n|yes|no|ok|okay|done|always|approved?|reject(ed)?|option|snooze)( #?\d+\b.*| \d+[a-z]+)?|[\W\d]*"
)


def obey(tx: Transaction, channel: str, message: Message, place: dict[str, Any]) -> None:
    """The effect's events name the message, so that it is not obeyed again after a crash before its receipt."""
    # A mention of the bot is how Discord's users address it.
    words = re.sub(r"^<@[!&]?\d+>", "", logs.redacted(message.text).replace(markup.JOINER, "")).strip()
    tx.memo(queue.everything)  # numbering new items is journalled, and is no effect of this message
    tx.via = message.id
    try:
        if tx.ledger.get(received.EFFECTS, message.id) and not _unfinished(tx, words):
            reply = f"Done, just before a restart: {text.one_line(words)}"
        else:
            reply = _carry_out(tx, channel, words)
    except OrgosError as error:
        reply = f"{str(error)[0].upper()}{str(error)[1:]}"
    except Exception as error:  # with no receipt, this message would block all that follow it
        traceback.print_exc()
        reply = f"orgos itself failed on that message ({type(error).__name__}). See what stands with: review"
    if message.attached:
        reply += "\norgos takes only text: the attachment was not passed on."
    tx.untyped_record(
        "chat.received", **Post(channel, message.id, "confirmation", reply, True).fields(), **place
    )
    tx.via = ""


def _unfinished(tx: Transaction, words: str) -> bool:
    """A verdict may take several events, and its item waits until the last of them."""
    numbered = _NUMBERED.fullmatch(words)
    if not numbered or parse_answer.parse(numbered[2]).verb in ("text", "snooze"):
        return False
    return any(item.n == int(numbered[1]) for item in tx.memo(queue.everything))


def _carry_out(tx: Transaction, channel: str, words: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", words).casefold().split()).rstrip(".!?。")
    first, _, rest = re.sub(r"^/(\w+)(@\w+)?|^orgos ", r"\1", plain).partition(" ")
    if not words:
        discord = channels.usable(tx)[channel].kind == "discord"
        hint = " If you wrote some, run: orgos channel test" if discord else ""
        raise OrgosError(f"nothing was changed: that message came with no text.{hint}")
    addressed = _ADDRESSED.fullmatch(words)
    later = _SECOND_ORDER.findall(addressed["words"] if addressed else words)
    if any(not name or tx.team.find(name) for name in later):
        raise OrgosError("that seems to be several orders, so nothing was changed. Send each by itself.")
    if numbered := _NUMBERED.fullmatch(words):
        if re.match(r"(?i)(?:(?:and|&)\s*#?)?\d+[\s,]+(?:yes|no|done|snooze)\b", numbered[2]):
            raise OrgosError("that names several items, so nothing was changed. Send each answer by itself.")
        item, outcome = answers.answer(tx, int(numbered[1]), numbered[2])
        title = "" if item.title[:40] in outcome else f"{text.one_line(item.title)}: "
        return f"[{int(numbered[1])}] {title}{outcome}"
    answers.refuse_other_answers(tx, words)
    if addressed:
        return _tell(tx, re.findall(_NAME, addressed["to"]), addressed["words"])
    if first in ("pause", "resume") and " " not in rest:
        return (pauses.pause if first == "pause" else pauses.resume)(tx, rest)
    if first in _COMMANDS and not rest:
        return _report(tx, first)
    misspelt = not rest and nearest(first, _COMMANDS, 0.75)
    if misspelt or first in ("pause", "resume") or plain.startswith("/") or _LOOSE_ANSWER.fullmatch(plain):
        raise OrgosError(f"that is unclear, so nothing was changed. {HELP}")
    return _tell(tx, [_listener(tx, channel)], words)


def _report(tx: Transaction, name: str) -> str:
    if name == "brief":
        return markup.plain(brief.compose(tx).text)
    if name == "status":
        return markup.plain(status.page(tx))
    if name != "review":
        return HELP
    items = tx.memo(queue.waiting)
    more = [f"and {len(items) - LISTED} more"] if len(items) > LISTED else []
    return "\n".join([*map(pushes.headline, items[:LISTED]), *more]) or "Nothing waits on you."


def _listener(tx: Transaction, channel: str) -> str:
    """Who gets plain text: the one whose channel it is, or else triage."""
    served = channels.served(tx, channel, channels.usable(tx)[channel])
    if len(served) == 1 and served != (FOUNDER,):
        return served[0]
    if not tx.settings.triage:
        raise OrgosError(f"nothing was changed: company.yaml names no 'triage' role for plain text. {HELP}")
    return tx.settings.triage


def _tell(tx: Transaction, roles: list[str], words: str) -> str:
    draft = tell.draft(tx, roles, words)._replace(cause=tx.via)
    tx.untyped_record("chat.told", [draft])
    tx.housekeep()
    sent = inbox.get(tx, draft.id)
    return " ".join(
        [f"Sent to {', '.join(draft.to)}.", *(forecast.describe_delivery(tx, sent) if sent else ())]
    )
