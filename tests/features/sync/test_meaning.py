"""A merge never says what neither side said."""

import copy
import random
import shutil
from itertools import count

import pytest
import yaml

from orgos.features.sync import merge_file
from orgos.features.sync.git import Git
from orgos.features.sync.merge_text import Rules, Versions
from tests import crash
from tests.features.sync.test_merging import shared, told

pytestmark = pytest.mark.slow  # each test syncs several clones through git

SCHEDULES = "protocols/schedules.yaml"
BLOG = '  blog:\n    cron: "0 9 * * *"\n    role: cmo\n'
ADS = '  # Paid for monthly.\n  ads:\n    cron: "0 10 * * *"\n    role: cmo\n'
NEWS = '  news:\n    cron: "0 11 * * *"\n    role: cpo\n'
PAUSED = "    paused: yes\n"
VALUES = {"role": ["cpo", "cto"], "paused": ["yes", "no"], "timeout": ["1h", "2h"], "prompt": ["Go", "Look"]}


def paused(clone):
    return [name for name, job in yaml.safe_load(clone.read(SCHEDULES))["jobs"].items() if job.get("paused")]


def test_pausing_a_job_that_was_removed_pauses_no_other(fleet, pair):
    a, b = pair
    shared(fleet, SCHEDULES, f"jobs:\n{BLOG}{ADS}")
    a.write(SCHEDULES, f"jobs:\n{BLOG}{ADS}{PAUSED}")
    b.write(SCHEDULES, f"jobs:\n{BLOG}")
    fleet.converge()
    assert paused(a) == (["ads"] if fleet.clones[0] is a else [])
    assert len(told(a)) == 1


def test_a_pause_stays_with_its_job_when_another_is_added_below(fleet, pair):
    a, b = pair
    later = ADS.replace("role: cmo", "role: cto")
    shared(fleet, SCHEDULES, f"jobs:\n{BLOG}{ADS}")
    a.write(SCHEDULES, f"jobs:\n{BLOG}{ADS}{PAUSED}")
    b.write(SCHEDULES, f"jobs:\n{BLOG}{later}{NEWS}")
    fleet.converge()
    assert (paused(a), told(a)) == (["ads"], [])
    assert a.read(SCHEDULES) == f"jobs:\n{BLOG}{later}{PAUSED}{NEWS}"


def new_job(chance):
    keys = chance.sample(sorted(VALUES.keys() - {"role"}), k=chance.randint(0, 2))
    return {"cron": "0 9 * * *", "role": "cpo"} | {key: chance.choice(VALUES[key]) for key in keys}


def edited(jobs, chance):
    jobs = copy.deepcopy(jobs)
    for _ in range(chance.randint(1, 2)):
        name = chance.choice("abcde")
        key = chance.choice(sorted(VALUES))
        if name not in jobs:
            entries = list(jobs.items())
            entries.insert(chance.randint(0, len(entries)), (name, new_job(chance)))
            jobs = dict(entries)
        elif chance.choice(["remove", "set", "set"]) == "remove":
            del jobs[name]
        elif key in jobs[name] and key != "role" and chance.choice([True, False]):
            del jobs[name][key]
        else:
            jobs[name][key] = chance.choice(VALUES[key])
    return jobs


def cells(jobs):
    return {(name, key): value for name, job in jobs.items() for key, value in job.items()}


def as_schedule(jobs):
    lines = ["jobs:"]
    for name, job in jobs.items():
        lines += [f"  {name}:", *(f'    {key}: "{value}"' for key, value in job.items())]
    return "\n".join([*lines, ""])


def as_role(jobs):
    """Nested keys in a header that stands below a heading."""
    return f"# CTO\n\n---\n{as_schedule(jobs)}---\nYou build it.\n"


@pytest.mark.parametrize(("path", "write"), [(SCHEDULES, as_schedule), ("roles/cto.md", as_role)])
def test_random_edits_never_give_an_entry_a_value_that_neither_side_gave_it(fleet, path, write):
    (fleet.a.root / ".orgos").mkdir()
    git = Git(fleet.a.root, "a")
    rounds = 80
    clean = 0
    for seed in range(rounds):
        chance = random.Random(seed)
        base = {name: new_job(chance) for name in "abc"}
        sides = (base, edited(base, chance), edited(base, chance))
        rules = Rules(markdown=path.endswith(".md"))
        merged = merge_file.merge(git, path, Versions(*map(write, sides)), rules)
        written = merged.text.split("---\n")[1] if rules.markdown else merged.text
        result = cells(yaml.safe_load(written)["jobs"] or {})
        was, ours, theirs = map(cells, sides)
        for cell in result.keys() | ours.keys() | theirs.keys():
            given = {ours.get(cell), theirs.get(cell)}
            assert result.get(cell) in given, (seed, cell)
            if merged.clean:  # then no edit is lost either
                assert given - {was.get(cell)} <= {result.get(cell)}, (seed, cell)
        clean += merged.clean
    assert clean > rounds / 2


def asked(fleet, *options):
    question = ("decision", "ask", "Charge?", "--door", "one-way", "--why", "Money", *options)
    key = fleet.a.act("cmo", *question)["id"]
    fleet.converge()
    return key


def verdicts(clone):
    return [signal for signal in clone.signals().values() if signal["type"] == "verdict"]


def test_of_two_verdicts_the_role_is_left_with_the_rejection(fleet, pair):
    a, b = pair
    key = asked(fleet)
    a.act("founder", "decision", "approve", key)
    b.act("founder", "decision", "reject", key, "--note", "Too early")
    fleet.converge()
    (verdict,) = verdicts(a)
    assert (verdict["to"], verdict["title"]) == (["cmo"], "Rejected: Charge?")
    assert "Too early" in verdict["body"]
    assert [signal["title"] for signal in told(a)] == ["Two answers, and it stands rejected: Charge?"]
    assert a.read(f"company/decisions/{key}.md").endswith("## The verdict that stands\nRejected\n")


def test_of_two_options_the_role_is_told_the_one_on_record(fleet):
    a, b = fleet.start("b")
    key = asked(fleet, "--option", "Now", "--option", "Later")
    a.act("founder", "decision", "approve", key, "--option", "1")
    b.act("founder", "decision", "approve", key, "--option", "2")
    fleet.converge()
    option = a.json("decision", "show", key)["option"]
    (verdict,) = verdicts(a)
    assert f"This stands: Approved, option {option}" in verdict["body"]
    assert verdict["title"] == f"Approved option {option} of: Charge?"
    assert [signal["title"] for signal in told(a)] == [f"Two answers, and option {option} stands: Charge?"]


def test_settling_two_verdicts_survives_a_kill_at_any_point(fleet, tmp_path):
    a, b = fleet.start("b")
    key = asked(fleet)
    a.act("founder", "decision", "approve", key)
    b.act("founder", "decision", "reject", key)
    # As a pull leaves it, before any command has looked at the two verdicts.
    shutil.copytree(b.root / "company/journal/b", a.root / "company/journal/b", dirs_exist_ok=True)
    shutil.copytree(b.root / "signals", a.root / "signals", dirs_exist_ok=True)
    original = a.root
    for point in count(1):
        a.root = shutil.copytree(original, tmp_path / f"copy-{point}")
        a.enter()
        survived = crash.survives(a.root, point, "boot", "cto")
        a.run("boot", "cto")
        (verdict,) = verdicts(a)
        assert "This stands: Rejected" in verdict["body"]
        assert len(told(a)) == len(a.events("decision.disputed")) == 1
        assert a.read(f"company/decisions/{key}.md").count("## The verdict that stands") == 1
        if survived:
            break
    assert point > 1


def test_the_same_verdict_twice_is_no_dispute(fleet):
    a, b = fleet.start("b")
    key = asked(fleet)
    for clone in (a, b):
        clone.act("founder", "decision", "approve", key)
    fleet.converge()
    assert (len(verdicts(a)), told(a)) == (1, [])


def rewritten(fleet, *, amended):
    """Two clones that had a commit which has since been removed from the remote."""
    a, b = fleet.start("b")
    shared(fleet, "company/context/oops.md", "A password\n")
    a.git("reset", "--hard", "HEAD~")
    if amended:
        a.git("commit", "--amend", "--message", "Clean")
    a.git("-C", fleet.remote, "config", "receive.denyNonFastForwards", "false")
    a.git("push", "--force")
    return a, b


@pytest.mark.parametrize("amended", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_rewritten_history_stops_the_sync_until_it_is_followed(fleet, amended):
    a, b = rewritten(fleet, amended=amended)
    a.sync()
    b.send("cto", "Newer work")
    for _ in range(2):
        assert "git pull --rebase --autostash" in b.refused("sync")
        b.git("fetch")
    assert "was rewritten" in b.run("brief").out
    b.git("pull", "--rebase", "--autostash")
    fleet.converge()
    assert "company/context/oops.md" not in a.tree()
    assert [signal["title"] for signal in a.signals().values()] == ["Newer work"]


def test_a_rewritten_history_can_be_undone(fleet):
    a, b = rewritten(fleet, amended=False)
    assert "git pull --no-rebase && git push" in b.refused("sync")
    b.git("pull", "--no-rebase")
    b.git("push")
    fleet.converge()
    assert "company/context/oops.md" in a.tree()
