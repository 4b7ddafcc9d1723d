"""What orgos itself says in a boot."""

import re
from statistics import median
from types import SimpleNamespace

from orgos import app
from orgos.core.signals import signal_files
from orgos.files import header, text
from tests.plant import Plant, Scripted

OWN_TOKENS = 500


def own_tokens(office, boot, *also_given):
    """The method of docs/boot.md: the tokens that are left once the text that people wrote is taken out."""
    folders = (office.root / name for name in ("roles", "company", "protocols"))
    given = [
        header.split(file.read_text(), file.name).body for folder in folders for file in folder.rglob("*.md")
    ]
    given.append(office.read("company/kernel/axioms.md"))  # `reads` gives a file with its header
    with office.company.read() as snap:
        given += [rules.description for rules in signal_files.declared_types(snap).values()]
    for words in sorted([*given, *also_given], key=len, reverse=True):
        boot = boot.replace(words.strip(), "")
    return text.tokens(boot)


def test_the_examples_median_boot_has_at_most_500_tokens_of_orgoss_own(example, monkeypatch):
    plant = SimpleNamespace(launched=[], boots=[], work=lambda run: None)
    monkeypatch.setattr(Plant, "current", plant)
    monkeypatch.setattr(app, "FEATURES", [*app.FEATURES, Scripted()])
    settings = example.read("company/company.yaml")
    example.write(
        "company/company.yaml", settings.replace("\nrunners:", "\nrunners:\n  default: {kind: scripted}")
    )
    for role in example.json("role", "list"):
        example.send(role["id"], "Calendar feed", "--as", "founder")
        example.run("run", role["id"])
    counts = [own_tokens(example, boot, "Calendar feed") for boot in plant.boots]
    assert len(counts) == 12
    assert median(counts) <= OWN_TOKENS
    taught = (
        "task add",
        "signal show",
        "signal snooze",
        "--not-before",
        "propose",
        "decision ask",
        "deliver",
    )
    assert all(words in boot for boot in plant.boots for words in (*taught, "You next run"))
    assert not any("--root" in boot or "--as " in boot for boot in plant.boots)


def test_the_leads_read_the_kernel_and_only_the_secretary_is_taught_the_board(example):
    roles = [role["id"] for role in example.json("role", "list")]
    steps = {role: example.json("boot", role)["steps"] for role in roles}
    leads = {"cpo", "cto", "cmo", "growth-lead", "discovery-lead", "strategist", "secretary"}
    assert leads <= {role for role in roles if "Trust is slow to earn" in steps[role][1]["text"]}
    assert [role for role in roles if "state set" in steps[role][6]["text"]] == ["secretary"]
    assert not any("signal done" in steps[role][6]["text"] for role in roles)


def test_a_run_is_told_at_the_top_why_it_runs_and_in_step_seven_when_it_next_does(plant):
    plant.jobs("scan: {cron: '0 9 * * *', role: cto, prompt: THE-PROMPT}")
    plant.run("tick")
    top, _, rest = plant.boots[0].partition("## Step 1")
    assert re.search(r"The job scan started this run.*THE-PROMPT", top, re.DOTALL)
    assert ("THE-PROMPT" in rest, "You next run Tue 07 Apr 09:00" in rest) == (False, True)
    plant.urgent("cmo")
    plant.run("tick")
    assert "An urgent signal started this run" in plant.boots[1]
    assert "No job will run you again" in plant.boots[1]


def test_a_template_from_before_purpose_still_gets_the_prompt(plant):
    plant.write("templates/boot.md.j2", "{% for step in steps %}{{ step.text }}{% endfor %}")
    plant.run("run", "cto", "--prompt", "THE-PROMPT")
    assert plant.boots[0].count("THE-PROMPT") == 1


def test_a_boot_by_hand_has_root_and_as_only_where_they_are_needed(office, monkeypatch, tmp_path):
    def search_line():
        return re.search(r"`orgos kb search WORDS(.*)`", office.run("boot", "cto", "--root", root).out)[1]

    root = office.root
    assert search_line() == " --as cto"
    office.root = tmp_path  # from which the command is run
    assert search_line() == f" --root {root} --as cto"
    monkeypatch.setenv("ORGOS_ROOT", str(root))
    monkeypatch.setenv("ORGOS_ROLE", "cto")
    assert search_line() == ""


def test_a_colleague_whose_id_does_not_tell_its_job_has_its_title(office):
    office.write("roles/ada.md", "---\ntitle: Head of Sales\n---\nYou sell.")
    office.write("roles/cmo.md", "---\ntitle: Chief Marketing Officer\n---\nYou announce it.")
    page = office.run("boot", "cto").out
    assert ("ada (Head of Sales)" in page, "Chief Marketing" in page) == (True, False)


def test_daily_notes_with_a_subject_in_their_name_are_read(office):
    for name in ("2026-04-05-pricing", "2026-04-06", "2026-04-06 launch", "2026-04-04-old"):
        office.write(f"company/memory/cto/{name}.md", f"NOTE {name}")
    found = re.findall(r"NOTE (.*)", office.run("boot", "cto").out)
    assert sorted(found) == ["2026-04-05-pricing", "2026-04-06", "2026-04-06 launch"]
