"""Commands are given to the gate as text. None is ever executed."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from orgos.features.gate.call_site import CallSite
from orgos.features.gate.calls import shell_call
from orgos.features.gate.judge import judge
from orgos.features.gate.policy import Policy
from orgos.features.gate.rules.deletes import MANY_FILES


def table():
    expected = []
    for line in Path(__file__).with_name("commands.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("[") and line.endswith("]"):
            expected = line[1:-1].split()
        elif line and not line.startswith("#"):
            yield line.replace("↵", "\n"), expected


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("home").resolve()
    root = home / "acme"
    work = ("src/parts/a.py", "data/x.db")
    for name in (
        *work,
        "roles/cto.md",
        "protocols/gates.yaml",
        "company/context/identity.md",
        "company/inbox/a.md",
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")
    return CallSite(str(root), str(root), str(home), "cto")


def verdict_on(text, site):
    return judge(shell_call(text, site.cwd), site, Policy())


@pytest.mark.parametrize(("text", "expected"), list(table()))
def test_each_command_gets_its_verdict_from_the_right_rule(text, expected, site):
    verdict = verdict_on(text, site)
    assert verdict.outcome == expected[0], verdict.findings
    assert set(expected[1:]) <= {finding.rule for finding in verdict.findings}


def test_a_folder_is_wide_when_it_holds_much_or_a_repository_or_is_at_the_top(site):
    scans = Path(site.root, "office/scans")
    scans.mkdir(parents=True)
    for number in range(MANY_FILES + 1):
        (scans / f"{number}.png").touch()
    Path(site.root, "office/clone/.git").mkdir(parents=True)
    assert "more than 100 files" in verdict_on("rm -r office/scans", site).reason
    assert "more than 100 files" in verdict_on("rm office/scans/*", site).reason
    assert "a repository" in verdict_on("rm -rf office/clone", site).reason
    (scans / "0.png").unlink()
    Path(site.root, "office/clone/.git").rmdir()
    assert verdict_on("rm -r office/scans", site).outcome == "pass"
    assert "at the top" in verdict_on("rm -r office", site).reason


def test_a_company_in_tmp_does_not_make_its_neighbours_scratch():
    site = CallSite("/tmp/trial/acme", "/tmp/trial/acme", "/home/ann", "cto")
    assert verdict_on("rm -rf /tmp/trial/photos", site).outcome == "hold"
    assert verdict_on("rm -rf /tmp/unpacked", site).outcome == "pass"


def test_a_link_does_not_hide_a_protected_file(site):
    Path(site.root, "people").symlink_to("roles")
    assert verdict_on("echo x > people/cto.md", site).outcome == "refuse"


def test_another_project_may_have_its_own_roles_folder(site):
    elsewhere = site._replace(cwd=f"{site.home}/app")
    assert verdict_on("echo x > roles/web.yml", elsewhere).outcome == "pass"
    assert verdict_on("echo x > ../acme/roles/cto.md", elsewhere).outcome == "refuse"


@pytest.mark.parametrize("text", ["psql -f reset.sql", "psql < reset.sql", "cat reset.sql | psql app"])
def test_a_file_of_sql_is_read(text, site):
    Path(site.root, "reset.sql").write_text("select 1;\n")
    assert verdict_on(text, site).outcome == "pass"
    Path(site.root, "reset.sql").write_text("select 1;\nDROP TABLE users;\n")
    assert verdict_on(text, site).reason == "runs `DROP TABLE users`"


@pytest.mark.parametrize(
    "text",
    [
        "$(" * 5000,
        "echo " + "a " * 200_000,
        "echo " + "{a,b}" * 30,
        "x=aa; " + "x=$x$x; " * 40,
        "a;" * 6000,
        "parallel ls" + " ::: a b c" * 30,
    ],
    ids=["nesting", "length", "braces", "doubling", "commands", "jobs"],
)
def test_text_past_a_limit_is_held(text, site):
    assert [finding.rule for finding in verdict_on(text, site).findings] == ["unreadable"]


def test_a_long_here_document_is_only_text(site):
    assert verdict_on("cat > big.txt <<'EOF'\n" + "rm -rf /\n" * 50_000 + "EOF", site).outcome == "pass"


WORDS = sorted({word for text, _ in table() for word in text.split(" ")})
SYNTAX = [*"'\"`\\$(){}[]<>|&;#*~=\n\0", "<<", "$(", "${", "$((", "…", "\ud800", "<<E\n", "\nE\n", " "]
PIECES = st.sampled_from(SYNTAX) | st.sampled_from(WORDS).map(lambda word: word + " ") | st.text(max_size=3)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(text=st.lists(PIECES, max_size=14).map("".join))
@example(text="patch <<'E'\n+++ a\ud800\nE")
def test_any_text_gets_a_verdict(text, site):
    verdict = verdict_on(text, site)
    assert verdict.outcome in ("pass", "hold", "refuse")
    assert bool(verdict.reason) == (verdict.outcome != "pass")


ORDINARY = [text for text, expected in table() if expected == ["pass"]]


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_work_does_not_hide_the_next_line(text, site):
    assert verdict_on(f"{text}\ngit push --force", site).reason == "overwrites history on the remote"


def test_half_of_the_table_is_ordinary_work():
    assert 2 * len(ORDINARY) >= len(list(table())) >= 150


def test_a_branch_comes_before_a_folder_of_its_name(site, tmp_path):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@a", *words], cwd=tmp_path, check=True)

    (tmp_path / "docs").mkdir()
    here = site._replace(cwd=str(tmp_path))
    git("init", "-q")
    git("commit", "-qm", "First", "--allow-empty")
    assert verdict_on("git checkout docs", here).outcome == "hold"
    for step in (("branch", "docs"), ("pack-refs", "--all")):
        git(*step)
        assert verdict_on("git checkout docs", here).outcome == "pass"
        assert verdict_on("git checkout -B docs", here).outcome == "hold"
    assert verdict_on("git checkout vue.js", here).outcome == "hold"
    git("branch", "vue.js")
    git("tag", "docs/v2.md")
    assert verdict_on("git checkout vue.js && git checkout docs/v2.md", here).outcome == "pass"
    (tmp_path / "feature").mkdir()
    (tmp_path / "feature/vue.js").touch()
    assert verdict_on("git checkout feature/vue.js", here).outcome == "hold"
