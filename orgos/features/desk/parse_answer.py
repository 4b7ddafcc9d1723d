"""What the founder's few words mean. A verdict is never a guess: words that could mean two things are free text."""

import re
import unicodedata

from orgos.core.reports.items import Answer, Verb
from orgos.features.decisions.choices import is_question
from orgos.files import text
from orgos.files.errors import OrgosError

_OPENING_VERBS: dict[str, Verb] = {
    "yes": "yes",
    "y": "yes",
    "approve": "yes",
    "approved": "yes",
    "no": "no",
    "n": "no",
    "reject": "no",
    "rejected": "no",
    "done": "done",
    "always": "always",
    "snooze": "snooze",
}
# These count only as the whole answer: "ok, what does it cost" approves nothing.
_WHOLE_ANSWERS: dict[str, Verb] = {
    "ok": "yes",
    "okay": "yes",
    "yes always": "always",
    "approve always": "always",
}
_OPENING_LENGTH = 200  # characters in which to look for a whole answer or an idiom

_NOTE = r"(?:[\s,.:;!，。：]++[-–—]?\s*(?P<note>.*))?"
_VERB_AND_NOTE = rf"(?s)(?P<verb>[A-Za-z]+){_NOTE}"
_ASK_AND_QUESTION = rf"(?is)ask{_NOTE}"
_OPTION_AND_NOTE = (
    r"(?is)(?:(?:yes|approve)[\s,]+)?option\s*#?(?P<number>\d{1,4})"
    rf"(?![.,]\d|\s*(?:or|and)\s+\d){_NOTE}"  # `option 1 or 2` chooses none
)
# These open with a verb, and yet give no verdict.
_IDIOM = r"no (problem|worries|idea|objections?|clue|rush|opinion|preference)\b|always (?!$)"
# In a note, the next three may take back a yes, and `_DOUBT` or `_ASSENT` a no.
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
    if not whole:
        raise OrgosError("the answer is empty. Say yes, no, option 2, done or snooze 2d, or write a reply.")
    opening = _normalise(whole[:_OPENING_LENGTH])
    if verb := _WHOLE_ANSWERS.get(opening.replace(",", "")):
        return Answer(verb=verb, whole=whole)
    answer = _split_verb_and_note(whole)
    if answer is None or re.match(_IDIOM, opening) or _is_in_doubt(answer):
        return Answer(verb="text", text=whole, whole=whole)
    return answer


def match_option(answer: Answer, options: tuple[str, ...]) -> Answer:
    """The answer to an item with options, which may name one by its number or its text."""
    whole = _normalise(answer.whole)
    if whole.isdecimal():
        return parse(f"option {whole}")
    # A bare `no` rejects the item, even if one of its options is called "No".
    if answer.verb in ("no", "snooze") and not answer.text:
        return answer
    names = [_normalise(option) for option in options]
    without_yes = re.sub(r"^(yes|y|approved?)\W+", "", whole)
    if chosen := next((name for name in (whole, without_yes) if names.count(name) == 1), None):
        return Answer(verb="option", option=names.index(chosen) + 1, whole=answer.whole)
    if _may_mean_another_option(answer, names):
        listed = "; ".join(f"{n}: {text.one_line(option, limit=60)}" for n, option in enumerate(options, 1))
        raise OrgosError(
            f"it is unclear which option you mean, so nothing was changed. Write option N ({listed}) or no, "
            "with any note after a colon."
        )
    return answer


def match_question(answer: Answer) -> Answer:
    """The answer to a decision, where `ask`, and any question that is no verdict, goes to whoever asked."""
    if answer.verb != "text":
        return answer
    if asked := re.fullmatch(_ASK_AND_QUESTION, answer.whole):
        return answer._replace(verb="ask", text=asked["note"] or "")
    # `yes?` and `2?` are doubtful verdicts, in which a role would find nothing to answer.
    unmarked = answer.whole.strip("?？!. ")
    if not re.search(r"[^\W\d]", unmarked) or _is_bare_verdict(parse(unmarked)):
        return answer
    return answer._replace(verb="ask") if is_question(answer.whole) else answer


def _is_bare_verdict(answer: Answer) -> bool:
    return answer.verb != "text" and not answer.text


def _split_verb_and_note(whole: str) -> Answer | None:
    if match := re.fullmatch(_OPTION_AND_NOTE, whole):
        return Answer(verb="option", text=match["note"] or "", option=int(match["number"]), whole=whole)
    match = re.fullmatch(_VERB_AND_NOTE, whole)
    if match and (verb := _OPENING_VERBS.get(match["verb"].casefold())):
        return Answer(verb=verb, text=match["note"] or "", whole=whole)
    return None


def _may_mean_another_option(answer: Answer, names: list[str]) -> bool:
    note = _normalise(answer.text)
    others = (name for n, name in enumerate(names, 1) if n != answer.option)
    names_another = any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", note) for name in others)
    if answer.verb == "yes":
        # Any other word after `yes` may be a way to point at an option, such as "the first" or "drop".
        other_words = re.sub(f"{_ASSENT}|{_COURTESY}", "", note)
        return names_another or (bool(other_words) and not _is_firm(answer))
    return answer.verb in ("no", "option") and names_another and not _is_firm(answer)


def _is_in_doubt(answer: Answer) -> bool:
    """Whether the note may take the verdict back."""
    note = _normalise(answer.text)
    # A note that names an option may choose another than the verdict does, even after a colon.
    if answer.verb in ("yes", "option") and re.search(r"\boption\s*#?\d|^#?\d$", note):
        return True
    if answer.verb == "snooze" or _is_firm(answer):
        return False
    if answer.verb == "no":
        affirmed = re.sub(rf"(?!no\b){_NEGATION}[^,.;:!]*", "", note)  # "don't do it" is no assent
        return bool(re.search(_DOUBT, note) or re.search(_ASSENT, affirmed))
    return bool(re.search(f"{_DOUBT}|{_NEGATION}|{_RESERVATION}", note))


def _is_firm(answer: Answer) -> bool:
    """A colon says that the verdict is firm and the rest is a note. Buttons and keys write one."""
    return answer.whole.removesuffix(answer.text).rstrip().endswith((":", "："))


def _normalise(words: str) -> str:
    """Without the case, spacing, quotes and full stops that a phone's keyboard adds."""
    folded = unicodedata.normalize("NFKC", words).casefold().replace("’", "'")
    return " ".join(folded.split()).rstrip(".!。\"'”").lstrip("\"'“‘")
