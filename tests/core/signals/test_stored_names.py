"""What users' journals hold of signals. A failure here means that their journals would no longer open whole."""

from orgos.core.signals import lifecycle
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalEvent, SignalTerms

TERMS = (
    "path digest marks type priority title sender to met created start due expires wake key cause thread hops "
    "status done_by consumed"
).split()
FILE = """\
---
type: demand
to: cto
priority: high
created: 2026-04-05 08:00
not_before: 2026-04-05 09:00
sla: 2d
expires: 9d
---
Hello
"""


def test_the_terms_of_a_signal_keep_their_names():
    assert list(lifecycle.TERMS) == TERMS
    assert [name for name in SignalTerms._fields if name not in SignalEvent._fields] == TERMS


def test_the_fields_of_a_draft_keep_their_names():
    fields = {
        "type": "demand",
        "to": ("cto",),
        "title": "Feed",
        "body": "Eleven asked.",
        "priority": "high",
        "sender": "cpo",
        "sla": "1d",
        "expires": "3d",
        "not_before": "1h",
        "wake": True,
        "key": "feed",
        "cause": "a",
        "rule": "then",
        "thread": "first",
        "hops": 2,
    }
    assert Draft.from_stored(fields).stored() == {"id": "demand-cb14430a8f", **fields}


def test_marks_keep_their_order_and_spelling(office):
    office.write("signals/a.md", FILE)
    office.run("boot", "cmo")
    (met,) = office.events("signal.met")
    assert met["marks"] == "2fe4bd 05e455 fc1bf1 373466 ca510e 1ce438 0b2c39"
