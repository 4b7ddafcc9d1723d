"""Headers, times and durations as people write them."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgos.core.schedule import cron, jobs
from orgos.core.signals import signal_files
from orgos.files import documents, header, text, times

SHANGHAI = ZoneInfo("Asia/Shanghai")
QUICK = settings(max_examples=400, derandomize=True, deadline=None, database=None)
PIECES = [
    *"-:#[]{}&*!|>'\"@`, \n\t\r\0\ufeff",
    "---\n",
    "to: ",
    "sla: ",
    "created: ",
    "2026",
    "04",
    "UTC+",
    "年",
    "pm",
    "1e9",
]
ANY_TEXT = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))


def read(content):
    return documents.parse(content, "signals/x.md", signal_files.read)


@pytest.mark.parametrize(
    "written",
    [
        "2026-04-05 15:00",
        "2026-04-05T15:00:00",
        "2026-04-05T07:00:00Z",
        "2026-04-05 09:00 +02:00",
        "2026/04/05 15:00",
        "2026-4-5 3pm",
        "5 April 2026 15:00",
        "April 5, 2026 3pm",
        "Sun, 5 Apr 2026 15:00:00 +0800",
        "2026年4月5日 下午3点",
        "2026-04-05 15:00 UTC+8",
        "2026-04-05 03:00 America/New_York",
    ],
)
def test_times(written):
    assert (
        times.parse_time(written).start(SHANGHAI)
        == datetime(year=2026, month=4, day=5, hour=15, tzinfo=SHANGHAI).timestamp()
    )


@pytest.mark.parametrize(
    "written", ["03/04/2026", "24", "friday", "April 5", "2026-02-30", "2026-04-05 9:00 CST", "9" * 30]
)
def test_ambiguous_times_are_refused_with_a_spelling_that_works(written):
    with pytest.raises(ValueError, match="Write"):
        times.parse_time(written)


@pytest.mark.parametrize(
    ("written", "hours"),
    [("90m", 1.5), ("24H", 24), ("1d 12h", 36), ("4 hours", 4), ("2 weeks", 336), ("PT4H", 4), ("3天", 72)],
)
def test_durations(written, hours):
    assert times.parse_duration(written) == hours * 3600


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\nto: cto\nsla: 24\n---\nx", "24h"),
        ("---\nto: cto\nx", "never closes"),
        ("---\nto: cto\nTo: cmo\n---\nx", "twice"),
        ("---\na: &x [1]\nb: *x\n---\nx", "alias"),
        ("---\na: " + "[" * 30_000 + "\n---\nx", "20 levels"),
        ("---\na: " + "[" * 30 + "]" * 30 + "\n---\nx", "20 levels"),
        ("---\na: " + "x" * 70_000 + "\n---\nx", "64 KiB"),
        ("  \n", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_headers_name_their_cause(content, cause):
    assert cause in read(content).error.message


def test_a_near_miss_of_a_key_is_a_warning_and_other_keys_are_not():
    file = read("---\nto: cto\nprioirty: high\ncustomer: {name: x}\nsee: [[A note]]\n---\nx")
    assert file.record.header.to == ("cto",)
    assert [(p.line, p.severity, "priority" in p.message) for p in file.problems] == [(3, "warning", True)]


def test_a_wiki_link_is_text():
    assert read("---\nkey: [[A note]]\n---\nx").record.header.key == "[[A note]]"


@QUICK
@given(ANY_TEXT)
def test_any_text_gives_a_record_or_a_clear_error(content):
    as_yaml = documents.parse(content, "x.yaml", lambda source: source.yaml(jobs.Schedules))
    for file in (read(content), read(f"---\n{content}\n---\nx"), as_yaml):
        assert file.record is not None or file.error.message


@QUICK
@given(ANY_TEXT)
def test_any_text_gives_a_time_or_a_value_error(written):
    for parse in (times.parse_expiry, times.parse_time):
        with suppress(ValueError):
            assert parse(written).end(SHANGHAI) >= 0
    with suppress(ValueError):
        assert len(cron.parse(written).split()) == 5


@QUICK
@given(ANY_TEXT)
def test_what_orgos_writes_in_a_header_reads_back_the_same(value):
    value = value.encode(errors="replace").decode().strip()
    file = read(header.render({"to": ["cto"], "key": value}, "Body"))
    assert (file.record.header.key, file.record.header.to) == (value, ("cto",))


def test_cjk_text_is_not_counted_four_characters_to_a_token():
    assert text.tokens("日" * 1000) >= 1000 > text.tokens("a" * 3000)


@pytest.mark.parametrize(
    "body", ["# The feed", "#\xa0The\xa0feed", "\x1b[32m## The feed ##\x1b[0m", "<!-- x -->\n\nThe feed"]
)
def test_the_title_is_the_first_line_as_a_reader_sees_it(body):
    assert read(f"---\nto: cto\n---\n{body}\nMore").record.header.title == "The feed"
