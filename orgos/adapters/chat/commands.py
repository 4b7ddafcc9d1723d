"""What a message from the founder does, and the words that confirm it."""

import re
import traceback
import unicodedata

from orgos.adapters.chat import channels, markup, meetings, outbox, received, replies, wording
from orgos.adapters.chat.events import ChatQueued, ChatReceived, ChatTold
from orgos.adapters.chat.messages import Message
from orgos.core.reports import brief, queue
from orgos.core.runner import control, logs, tick
from orgos.core.schedule import forecast
from orgos.core.signals import actions, inbox, threads
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import pauses
from orgos.features.desk import answers, parse_answer, tell
from orgos.features.serve import status
from orgos.features.talk import turns
from orgos.files import text
from orgos.files.errors import OrgosError, nearest

HELP = (
    "Write: 12 yes, 12 no too risky, 12 snooze 2d, @ROLE some words, brief, review, status, "
    "stop ROLE, pause or resume."
)
_ITEMS_LISTED = 30
_TITLE_OPENING = 40  # characters by which to tell that an outcome already names its item
_COMMANDS = ("brief", "review", "status", "pause", "resume", "help", "start")  # Telegram opens with /start
# `12 yes`, also written `#12: yes`, `[12] yes`, `12yes` or `orgos answer 12 yes`.
_ANSWER = re.compile(
    r"(?si)(?:(?:orgos )?answer )?[#\[]?(?P<number>\d{1,9})"
    r"(?:[\].:,)，：]?\s+|(?=(?:yes|no|done)\b))(?P<words>\S.*)"
)
_SECOND_NUMBER = re.compile(r"(?i)(?:(?:and|&)\s*#?)?\d+[\s,]+(?:yes|no|done|snooze)\b")  # `12 and 13 yes`
_MENTION = r"[@＠]([^\s:,，：@＠&]+)"
# `@cto and @cmo: some words`
_ADDRESSED = re.compile(rf"(?s)(?P<to>{_MENTION}(?:(?:[\s,，&]|and\b)*+{_MENTION})*)[\s:,，：]*(?P<words>.*)")
_COMMAND_ON_LATER_LINE = re.compile(rf"(?im)\n[ \t]*(?:{_MENTION}|/?(?:pause|resume)(?: \S+)?[ \t]*$)")
# An answer that names no item must not reach a role, which might take it for an approval.
_LOOSE_ANSWER = re.compile(
    r"(#?\d+ )?(y|n|yes|no|ok|okay|done|always|approved?|reject(ed)?|option|snooze)( #?\d+\b.*| \d+[a-z]+)?|[\W\d]*"
)


def obey(tx: Transaction, channel: str, message: Message) -> None:
    """Carry out a message, and journal that it came, which also queues the reply."""
    # Text that was copied from one of our own posts has the invisible joiners in it.
    written = logs.redacted(message.text).replace(markup.JOINER, "")
    words = re.sub(r"^<@[!&]?\d+>", "", written).strip()  # Discord's users open with a mention of the bot
    tx.memo(queue.everything)  # numbering new items is journalled, and is no effect of this message
    # Each event from here on names the message, so a crash before `ChatReceived` cannot repeat its effect.
    tx.via = message.id
    reply = _obey_once(tx, channel, message, words)
    if message.has_attachment:
        reply += "\norgos takes only text: the attachment was not passed on."
    tx.record(_received_event(channel, message, reply))
    tx.via = ""


def _obey_once(tx: Transaction, channel: str, message: Message, words: str) -> str:
    """The reply, which is an explanation where the message failed."""
    try:
        if received.has_had_effect(tx, message.id) and not _is_unfinished_verdict(tx, words):
            return f"Done, just before a restart: {text.one_line(words)}"
        post = replies.find_post(tx, channel, message.replies_to)
        if post and _is_about_post(words) and (outcome := _reply_to_post(tx, post, words)):
            return outcome
        return _carry_out(tx, channel, words)
    except OrgosError as error:
        refusal = str(error)
        return refusal[0].upper() + refusal[1:]
    except Exception as error:  # unless it is journalled, this message would block all that follow it
        traceback.print_exc()
        return f"orgos itself failed on that message ({type(error).__name__}). See what stands with: review"


def _received_event(name: str, message: Message, reply: str) -> ChatReceived:
    return ChatReceived(
        post=outbox.post_id(name, message.id),
        channel=name,
        about=message.id,
        kind="confirmation",
        text=outbox.fit_to_post(reply),
        urgent=True,
        source=message.discord_channel,
        position=message.position if message.discord_channel else None,
    )


def _is_unfinished_verdict(tx: Transaction, words: str) -> bool:
    """A verdict may take several events, and its item waits until the last of them."""
    answer = _ANSWER.fullmatch(words)
    if not answer or parse_answer.parse(answer["words"]).verb in ("text", "snooze"):
        return False
    return any(item.n == int(answer["number"]) for item in tx.memo(queue.everything))


def _carry_out(tx: Transaction, channel: str, words: str) -> str:
    if not words:
        # Discord hides the text of messages from a bot that lacks a permission, which the test finds.
        is_discord = channels.usable(tx)[channel].kind == "discord"
        hint = " If you wrote some, run: orgos channel test" if is_discord else ""
        raise OrgosError(f"nothing was changed: that message came with no text.{hint}")
    if reply := meetings.obey(tx, words):
        return reply
    if not _is_command(words) and (reply := meetings.speak(tx, channel, words)):
        return reply
    addressed = _ADDRESSED.fullmatch(words)
    _refuse_several_commands(tx, addressed["words"] if addressed else words)
    if answer := _ANSWER.fullmatch(words):
        return _answer_item(tx, int(answer["number"]), answer["words"])
    answers.refuse_other_answers(tx, words)
    if addressed:
        return _tell(tx, re.findall(_MENTION, addressed["to"]), addressed["words"])
    return _obey_plain_text(tx, channel, words)


def _is_command(words: str) -> bool:
    """Whether the words are an order to orgos even in a reply, or in a meeting's channel."""
    if answer := _ANSWER.fullmatch(words):
        return parse_answer.parse(answer["words"]).verb != "text"
    verb, *rest = words.casefold().removeprefix("orgos ").split()
    verb = verb.rstrip(".!?")
    takes_a_name = verb in ("pause", "resume") and len(rest) == 1
    return verb.startswith("/") or takes_a_name or (verb in _COMMANDS and not rest)


def _is_about_post(words: str) -> bool:
    """A reply is about the post that it quotes, unless it is a command, or names a role or an item itself."""
    return bool(words) and not _is_command(words) and not _ADDRESSED.fullmatch(words)


def _reply_to_post(tx: Transaction, post: ChatQueued, words: str) -> str | None:
    """Answer the item or the signal that the post told of. None for a post of anything else."""
    signal_id = replies.signal_id(post)
    in_queue = (item.n for item in tx.memo(queue.everything) if item.id == signal_id)
    if number := replies.item_number(post) or next(in_queue, None):
        return _answer_item(tx, number, re.sub(rf"^[#\[]?{number}\]?:?\s+", "", words))
    signal = inbox.get(tx, signal_id) if signal_id else None
    # To reply to a signal between two roles would consume it in their place.
    if not signal or not threads.is_party(tx, FOUNDER, signal):
        return None
    _, answer = actions.reply(tx, signal.id, words)
    return f"Replied to {', '.join(answer.to)}." if answer else None


def _refuse_several_commands(tx: Transaction, words: str) -> None:
    for mentioned in _COMMAND_ON_LATER_LINE.findall(words):
        is_pause_or_resume = not mentioned
        if is_pause_or_resume or tx.team.find(mentioned):
            raise OrgosError("that seems to be several orders, so nothing was changed. Send each by itself.")


def _answer_item(tx: Transaction, number: int, words: str) -> str:
    if _SECOND_NUMBER.match(words):
        raise OrgosError("that names several items, so nothing was changed. Send each answer by itself.")
    item, outcome = answers.answer(tx, number, words)
    if item.title[:_TITLE_OPENING] in outcome:
        return f"[{number}] {outcome}"
    return f"[{number}] {text.sentence(text.one_line(item.title))} {outcome}"


def _obey_plain_text(tx: Transaction, channel: str, words: str) -> str:
    """Obey the words as a command, or else send them to the channel's role."""
    plain = " ".join(unicodedata.normalize("NFKC", words).casefold().split()).rstrip(".!?。")
    plain = re.sub(r"^(orgos |/)?runs (?=stop\b)", "", plain)  # as it is typed in a terminal
    # A command may also be written `/brief`, `/brief@my_bot` or `orgos brief`.
    verb, _, argument = re.sub(r"^/(\w+)(@\w+)?|^orgos ", r"\1", plain).partition(" ")
    if verb == "pause" and " " not in argument:
        return pauses.pause(tx, argument)
    if verb == "resume" and " " not in argument:
        return pauses.resume(tx, argument)
    if verb == "stop" and " " not in argument:
        return _stop_run(tx, argument)
    if verb in _COMMANDS and not argument:
        return _report(tx, verb)
    is_misspelt = not argument and nearest(verb, _COMMANDS, cutoff=0.75)
    # Passed on as a request, what was meant as a command or an answer would fail unnoticed.
    if is_misspelt or verb in ("pause", "resume") or plain.startswith("/") or _LOOSE_ANSWER.fullmatch(plain):
        raise OrgosError(f"that is unclear, so nothing was changed. {HELP}")
    return _tell(tx, [_default_recipient(tx, channel)], words)


def _stop_run(tx: Transaction, name: str) -> str:
    if not name:
        running = ", ".join(run.id for run in tick.running(tx)) or "nothing"
        raise OrgosError(
            f"nothing was stopped. Write: stop ROLE, or pause to start no more. Running: {running}."
        )
    return control.describe_stop(tx, control.order_stop(tx, name.removeprefix("@")))


def _report(tx: Transaction, command: str) -> str:
    if command == "brief":
        return markup.strip_markdown(brief.compose(tx).text)
    if command == "status":
        return markup.strip_markdown(status.page(tx))
    if command == "review":
        return _list_queue(tx)
    return HELP


def _list_queue(tx: Transaction) -> str:
    items = tx.memo(queue.waiting)
    lines = [wording.headline(item) for item in items[:_ITEMS_LISTED]]
    if len(items) > _ITEMS_LISTED:
        lines.append(f"and {len(items) - _ITEMS_LISTED} more")
    return "\n".join(lines) or "Nothing waits on you."


def _default_recipient(tx: Transaction, channel: str) -> str:
    """The one whose channel it is, or else triage."""
    recipients = channels.recipients(tx, channel, channels.usable(tx)[channel])
    if len(recipients) == 1 and recipients != (FOUNDER,):
        return recipients[0]
    if not tx.settings.triage:
        raise OrgosError(f"nothing was changed: company.yaml names no 'triage' role for plain text. {HELP}")
    return tx.settings.triage


def _tell(tx: Transaction, roles: list[str], words: str) -> str:
    # A draft's id comes from its cause, so one message makes one signal.
    draft = tell.draft_request(tx, roles, words)._replace(cause=tx.via)
    if len(draft.to) == 1 and draft.to[0] in tx.team.roles:
        (role,) = draft.to
        draft = turns.in_current_thread(tx, role, draft)
        tx.record(ChatTold(sends=(draft,)), turns.said_event(role, draft))
    else:
        tx.record(ChatTold(sends=(draft,)))
    tx.housekeep()  # writes the signal, so that the reply can say when it will be read
    sentences = [f"Sent to {', '.join(draft.to)}."]
    if signal := inbox.get(tx, draft.id):
        sentences += forecast.describe_delivery(tx, signal)
        _mark_posted_answers_read(tx, signal)
    return " ".join(sentences)


def _mark_posted_answers_read(tx: Transaction, turn: Signal) -> None:
    """The founder has gone on in the conversation, so the answers that were posted need wait no longer."""
    unread = turns.unread_answers(tx, turn)
    turns.mark_read(tx, [answer for answer in unread if replies.was_posted(tx, answer.id)])
