"""What the founder's few words mean. A verdict is never a guess: words that could mean two things are free text."""

import re
import unicodedata

from orgos.core.reports.items import Answer, Verb
from orgos.files import text
from orgos.files.errors import OrgosError

_VERBS: dict[str, Verb] = {
    **dict.fromkeys(("yes", "y", "approve", "approved"), "yes"),
    **dict.fromkeys(("no", "n", "reject", "rejected"), "no"),
    "done": "done",
    "always": "always",
    "snooze": "snooze",
}
_ALONE: dict[str, Verb] = {"ok": "yes", "okay": "yes", "yes always": "always", "approve always": "always"}
_IDIOM = r"no (problem|worries|idea|objections?|clue|rush|opinion|preference)\b|always (?!$)"
_NOTE = r"(?:([\s,.:;!，。：]++)[-–—]?\s*(.*))?"
_DOUBT = (
    r"\?|\b(if|unless|provided|providing|assuming|maybe|perhaps|probably|unsure|not sure|actually|wait)\b"
)
_NEGATION = r"\b(no|not|never|nope|nah|cannot|dont|\w+n't)\b"
_RESERVATION = (
    r"\b(but|however|though|although|except|only|once|when|whenever|after|before|until|till|first|pending|"
    r"subject to|(as|so) (long|soon) as|condition\w*|depend\w*|contingent|later|yet|tomorrow|next|hold|stop|"
    r"cancel|reject\w*|snooze|instead|rather|or|otherwise|might|i think|i guess|in (principle|theory))\b"
)
_ASSENT = (
    r"\b(yes|yeah|yep|ok|okay|sure|fine|approved?|agreed|proceed|go (ahead|on|for it)|"
    r"(do|ship|send|run) it|(looks|sounds|all) good|lgtm)\b"
)
_COURTESY = r"\b(please|thanks|thank you|go|now|great|good|and)\b|\W"


def parse(words: str) -> Answer:
    """Whatever does not plainly open with one of the verbs, or goes on to take it back, is free text."""
    whole = words.strip()
    plain = _plain(whole[:200])
    if not whole:
        raise OrgosError("the answer is empty. Say yes, no, option 2, done or snooze 2d, or write a reply.")
    if verb := _ALONE.get(plain.replace(",", "")):
        return Answer(verb, whole=whole)
    said = free = Answer("text", whole, whole=whole)
    option = rf"(?is)(?:(?:yes|approve)[\s,]+)?option\s*#?(\d{{1,4}})(?![.,]\d|\s*(?:or|and)\s+\d){_NOTE}"
    if found := re.fullmatch(option, whole):
        said = Answer("option", found[3] or "", int(found[1]), whole)
    elif (found := re.fullmatch(rf"(?s)([A-Za-z]+){_NOTE}", whole)) and found[1].casefold() in _VERBS:
        said = Answer(_VERBS[found[1].casefold()], found[3] or "", whole=whole)
    return free if re.match(_IDIOM, plain) or _is_in_doubt(said) else said


def among(options: tuple[str, ...], said: Answer) -> Answer:
    """The answer to an item with options, which may name one by its number or its text."""
    names = [_plain(option) for option in options]
    named = re.sub(r"^(yes|y|approved?)\W+", "", whole := _plain(said.whole))
    if whole.isdecimal():
        return parse(f"option {whole}")
    if said.verb in ("no", "snooze") and not said.text:
        return said
    if chosen := next((name for name in (whole, named) if names.count(name) == 1), None):
        return Answer("option", "", names.index(chosen) + 1, said.whole)
    note = _plain(said.text)
    others = (name for n, name in enumerate(names, 1) if n != said.option)
    mentions = any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", note) for name in others)
    # Any other word after `yes` may be a way to point at an option, such as "the first" or "drop".
    pointing = said.verb == "yes" and not _is_marked(said) and re.sub(f"{_ASSENT}|{_COURTESY}", "", note)
    if pointing or (
        mentions and (said.verb == "yes" or (said.verb in ("no", "option") and not _is_marked(said)))
    ):
        listed = "; ".join(f"{n}: {text.one_line(words, 60)}" for n, words in enumerate(options, 1))
        raise OrgosError(
            f"it is unclear which option you mean, so nothing was changed. Write option N ({listed}) or no, "
            "with any note after a colon."
        )
    return said


def _plain(words: str) -> str:
    folded = unicodedata.normalize("NFKC", words).casefold().replace("’", "'")
    return " ".join(folded.split()).rstrip(".!。\"'”").lstrip("\"'“‘")


def _is_marked(said: Answer) -> bool:
    """A colon says that the verdict is firm and the rest is a note. Buttons and keys write one."""
    return said.whole.removesuffix(said.text).rstrip().endswith((":", "："))


def _is_in_doubt(said: Answer) -> bool:
    note = _plain(said.text)
    if said.verb in ("yes", "option") and re.search(r"\boption\s*#?\d|^#?\d$", note):
        return True
    if said.verb in ("text", "snooze") or _is_marked(said):
        return False
    if said.verb == "no":
        affirmed = re.sub(rf"(?!no\b){_NEGATION}[^,.;:!]*", "", note)  # "don't do it" is no assent
        return bool(re.search(_DOUBT, note) or re.search(_ASSENT, affirmed))
    return bool(re.search(f"{_DOUBT}|{_NEGATION}|{_RESERVATION}", note))
