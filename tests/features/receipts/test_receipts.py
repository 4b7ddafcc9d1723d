"""What `runs show` tells of a run, and which runs reach the brief."""

import shutil

import pytest

from orgos.core.schedule.dispatch import Result
from orgos.features.receipts import captures, folders
from tests.fleet import Fleet
from tests.plant import eventually


@pytest.mark.slow
def test_a_real_agents_files_signals_tasks_and_questions(office):
    office.write("notes/old.md", "one\ntwo\n")
    office.write("notes/gone.md", "bye\n")
    waiting = office.send("cto")
    task = office.json("task", "add", "Build the feed")["id"]
    office.agent(f"""
        open("notes/old.md", "w").write("one\\n2")
        open("notes/新 file.md", "w").write("hello\\n")
        os.remove("notes/gone.md")
        orgos("signal", "done", "{waiting}")
        orgos("signal", "send", "--to", "cmo", "--title", "Announce")
        orgos("task", "move", "{task}", "approved")
        orgos("decision", "ask", "Charge", "--door", "one-way", "--why", "Costs")
        json.dump({{"cost_usd": 0.25}}, open(os.environ["ORGOS_USAGE"], "w"))
    """)
    run = office.json("run", "cto")["id"]
    before = office.tree()

    receipt = office.json("runs", "show", run)["receipt"]
    (decision,) = receipt["decisions"]
    assert {file["path"]: file["change"] for file in receipt["files"]} == {
        f"company/decisions/{decision}.md": "added",
        f"company/tasks/{task}.md": "changed",
        "notes/gone.md": "removed",
        "notes/old.md": "changed",
        "notes/新 file.md": "added",
    }
    assert waiting in receipt["consumed"]
    assert receipt["sent"][0].startswith("announce-")
    assert (receipt["tasks"], receipt["cost_usd"], receipt["gaps"]) == ([task], 0.25, [])
    page = office.run("runs", "show", run, "--diff").out
    assert f"{task}: new → approved" in page
    assert "+++ b/notes/old.md\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n\\ No newline" in page
    assert office.tree() == before


def test_what_is_not_copied_is_named_and_stays_out_of_the_store(shop, monkeypatch):
    monkeypatch.setattr(folders, "FILE_LIMIT", 1000)
    shop.write(".gitignore", "build/\n")
    shop.write(".env", "KEY=hunter2\n")
    shop.write("build/out.txt", "hunter2")
    shop.write("grows.csv", "small")

    def work():
        shop.write(".env", "KEY=hunter2 again\n")
        shop.write("grows.csv", "hunter2" * 200)

    receipt = shop.receipt(shop.perform(work))
    assert receipt["files"] == []
    unseen = {entry["path"]: entry["change"] for entry in receipt["unseen"]}
    assert unseen == {".env": "changed", "build/": None, "grows.csv": "changed"}
    stored = shop.git("--git-dir=.orgos/captures", "cat-file", "--batch-all-objects", "--batch-check")
    blobs = [line.split()[0] for line in stored.splitlines() if " blob " in line]
    assert "hunter2" not in shop.git("--git-dir=.orgos/captures", "show", *blobs)


def test_a_file_that_the_run_stops_ignoring_is_not_taken_for_new(shop):
    shop.write(".gitignore", "old.txt\n")
    shop.write("old.txt", "mine")
    shop.write("seen.txt", "mine")
    run = shop.perform(lambda: shop.write(".gitignore", "seen.txt\n"))
    assert shop.changed(run) == {".gitignore": "changed"}


def test_a_workdir_with_its_own_repository_whose_index_is_left_alone(shop):
    shop.write("../site/app.py", "old\r\n")
    shop.write("../site/.gitattributes", "* text=auto\n")
    shop.git("init", "-q", folder="../site")
    shop.git("add", "-A", folder="../site")
    shop.git("commit", "-qm", "Start", folder="../site")
    shop.header("cto", "workdir: ../site")

    def work():
        shop.write("../site/app.py", "new\n")
        shop.git("commit", "-qam", "Mend the app", folder="../site")

    run = shop.perform(work)
    assert shop.changed(run) == {"../site/app.py": "changed"}
    (commit,) = shop.receipt(run)["commits"]
    assert (commit["subject"], commit["files"]) == ("Mend the app", ["../site/app.py"])

    repository = shop.root.parent / "site/.git"
    before = {file: file.read_bytes() for file in repository.rglob("*") if file.is_file()}
    undone, kept = shop.undo(run)
    assert (undone, list(kept)) == ({"../site/app.py"}, [f"commit {commit['id'][:10]}"])
    assert shop.read("../site/app.py") == "old\r\n"
    assert shop.read(f".orgos/undone/{run}/_up/site/app.py") == "new\n"
    assert {file: file.read_bytes() for file in repository.rglob("*") if file.is_file()} == before


def test_a_company_inside_a_larger_repository_follows_its_ignore_rules(shop):
    shop.git("init", "-q", folder="..")
    shop.write("../.gitignore", "*.key\n")

    def work():
        for path in ("a.md", "a.key", "../beside.md"):
            shop.write(path, "x")

    assert shop.changed(shop.perform(work)) == {"a.md": "added"}


def test_a_file_that_changed_while_two_ran_is_possibly_the_others(shop):
    shop.header("cmo", "reports_to: cto")
    inner = []

    def work():
        shop.write("mine.md", "cto")
        shop.work = lambda run: shop.write("theirs.md", "cmo")
        inner.append(shop.do("run", "cmo")["id"])

    run = shop.perform(work)
    assert {file["path"]: file["possibly"] for file in shop.receipt(run)["files"]} == {
        "mine.md": [],
        "theirs.md": inner,
    }
    undone, kept = shop.undo(run)
    assert (undone, set(kept)) == ({"mine.md"}, {"theirs.md", *inner})
    assert shop.undo(run, "--file", "theirs.md")[0] == {"theirs.md"}


@pytest.mark.slow
def test_what_others_send_meanwhile_is_not_the_runs(office):
    office.agent("""
        open("ready", "w").close()
        while os.path.exists("ready"):
            time.sleep(0.02)
    """)
    with office.spawn("run", "cto"):
        eventually((office.root / "ready").exists)
        sent = office.send("cmo")
        assert "is still going" in office.refused("runs", "undo", "cto", "--as", "founder")
        (office.root / "ready").unlink()
    receipt = office.json("runs", "show", "cto")["receipt"]
    assert (receipt["files"], receipt["sent"]) == ([], [])
    assert office.act("founder", "runs", "undo", "cto")["undone"] == []
    assert sent in office.signals()


@pytest.mark.slow
def test_a_run_that_died_with_its_scheduler_is_captured_late(office):
    office.agent("""
        open("half.md", "w").close()
        time.sleep(60)
    """)
    with office.spawn("run", "cto") as scheduler:
        eventually((office.root / "half.md").exists)
        scheduler.kill()
    eventually(lambda: office.json("runs")[0]["outcome"])
    result = office.act("founder", "runs", "undo", "cto")
    assert (result["undone"], result["unconfirmed"]) == ([], ["half.md"])
    office.act("founder", "runs", "undo", "cto", "--all-files")
    assert not (office.root / "half.md").exists()


def test_without_git_or_its_copies_the_journals_part_is_shown_and_undone(shop, monkeypatch):
    waiting = shop.send("cto")
    task = shop.json("task", "add", "Build")["id"]

    def work():
        shop.do("signal", "done", waiting)
        shop.do("task", "move", task, "approved")

    with monkeypatch.context() as patched:
        patched.setenv("PATH", "")
        run = shop.perform(work)
    assert "git is not installed" in shop.run("runs", "show", run).out
    shutil.rmtree(shop.root / ".orgos/runs")
    assert "only the journal's part" in shop.receipt(run)["gaps"][0]
    assert {waiting, task} <= shop.undo(run)[0]
    assert shop.json("task", "show", task)["status"] == "new"


def test_a_diff_has_no_sealed_text_and_no_secret(shop, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "s3cret-s3cret")
    shop.write("company/sealed/plan.md", "Sell the company.\n")

    def work():
        (shop.root / "company/sealed/plan.md").unlink()
        shop.write("dump.txt", "s3cret-s3cret\n")

    diff = shop.json("runs", "show", shop.perform(work), "--diff")["diff"]
    assert "+[SHOP_TOKEN]" in diff
    assert "Sell" not in diff


def test_the_store_drops_the_oldest_runs_copies(shop, monkeypatch):
    monkeypatch.setattr(captures, "PRUNE_AFTER_BYTES", 0)
    monkeypatch.setattr(captures, "KEPT_RUNS", 1)
    shop.write("a.md", "first")
    old = shop.perform(lambda: shop.write("a.md", "second"))
    new = shop.perform(lambda: shop.write("a.md", "third"))
    assert shop.undo(new) == ({"a.md"}, {})
    assert shop.undo(old) == (set(), {"a.md": "its copy from before the run is no longer kept"})


def test_a_damaged_index_is_made_again(shop):
    shop.perform(lambda: None)
    (index,) = (shop.root / ".orgos/captures/indexes").iterdir()
    index.write_text("torn")
    index.with_suffix(".lock").touch()
    assert shop.changed(shop.perform(lambda: shop.write("a.md", "x"))) == {"a.md": "added"}


def test_a_run_that_removes_many_files_is_in_the_brief_until_it_is_undone(shop):
    for number in range(12):
        shop.write(f"notes/{number}.md", "x")
        shop.write(f"signals/s{number}.md", f"---\nto: cto\n---\nSignal {number}\n")
    shop.work = shop.consume
    shop.run("run", "cto")
    assert "runs undo" not in shop.run("brief").out  # archiving twelve signals is no removal
    run = shop.perform(lambda: shutil.rmtree(shop.root / "notes"))
    brief = shop.run("brief").out
    assert "removed 12 files" in brief
    assert f"`orgos runs undo {run}`" in brief
    shop.undo(run)
    assert "runs undo" not in shop.run("brief").out


def test_a_run_that_costs_several_times_the_usual_is_in_the_brief(shop):
    for cost in (0.2, 0.1, 0.3, 0.5):
        shop.perform(lambda cost=cost: Result("ok", cost_usd=cost))
    assert "runs undo" not in shop.run("brief").out
    shop.perform(lambda: Result("ok", cost_usd=2))
    assert "cost $2.00, against its usual $0.30" in shop.run("brief").out


def test_a_jobs_command_that_rewrites_many_files_each_time_is_reported_once(shop):
    shop.write("build.sh", 'for n in $(seq 25); do echo "$ORGOS_RUN" > "site/$n.html"; done\n')
    for number in range(1, 26):
        shop.write(f"site/{number}.html", "old")
    shop.jobs("site: {cron: '0 * * * *', command: [sh, build.sh]}")
    shop.ticks(3, hours=1)
    assert shop.outcomes().count("ok") > 1
    assert shop.run("brief").out.count("rewrote 25 files") == 1


def test_what_a_job_emits_is_its_runs(shop):
    shop.write("protocols/signals.yaml", "types:\n  built: {to: cmo}\n")
    shop.jobs("site: {cron: '0 * * * *', command: [echo, hi], emits: built}")
    (run,) = shop.json("tick")["runs"]
    assert shop.receipt(run["id"])["sent"] == list(shop.signals()) != []
    shop.undo(run["id"])
    assert shop.signals() == {}


@pytest.mark.slow
def test_across_two_clones(tmp_path, monkeypatch):
    fleet = Fleet(tmp_path, monkeypatch)
    waiting = fleet.a.send("cto")
    fleet.a.agent(f"""
        orgos("signal", "done", "{waiting}")
        open("company/made.md", "w").close()
        while not os.path.exists("company/pulled.md"):
            time.sleep(0.02)
    """)
    fleet.a.git("add", "agent.py")
    fleet.a.git("commit", "-m", "Add the agent")
    a, b = fleet.start("b")
    with a.spawn("run", "cto"):
        eventually((a.root / "company/made.md").exists)
        b.write("company/pulled.md", "From b.")
        b.sync()
        a.sync()
    fleet.converge()
    assert "the files are known on a" in b.run("runs", "show", "cto").out
    assert [entry["what"] for entry in b.act("founder", "runs", "undo", "cto")["undone"]] == [waiting]
    fleet.converge()
    assert "undid your run" in a.run("boot", "cto").out

    result = a.act("founder", "runs", "undo", "cto")
    assert ([entry["what"] for entry in result["undone"]], result["unconfirmed"]) == (
        ["company/made.md"],
        ["company/pulled.md"],
    )
    fleet.converge()
    assert list(a.signals()) == list(b.signals()) == [waiting]
    assert not (b.root / "company/made.md").exists()


def test_a_branch_that_moved_with_no_new_commit_or_lost_one_is_named(shop):
    def commit(subject):
        shop.git("commit", "-q", "--allow-empty", "-m", subject)
        return shop.git("rev-parse", "HEAD").strip()

    shop.git("init", "-q", "-b", "main")
    first = commit("First")
    for branch in ("behind", "merged", "grown"):
        shop.git("branch", branch)
    shop.git("switch", "-qc", "unmerged")
    lost = commit("Lost")
    shop.git("switch", "-q", "main")
    second = commit("Second")
    shop.git("branch", "reset")
    shop.git("branch", "amended")

    def work():
        shop.git("branch", "-f", "behind", "main")
        shop.git("branch", "-f", "reset", first)
        shop.git("branch", "-D", "merged", "unmerged")
        shop.git("switch", "-q", "grown")
        commit("More")
        shop.git("switch", "-q", "amended")
        shop.git("commit", "-q", "--allow-empty", "--amend", "-m", "Second, reworded")

    run = shop.perform(work)
    assert {move["branch"]: (move["before"], move["after"]) for move in shop.receipt(run)["branches"]} == {
        "amended": (second, shop.git("rev-parse", "amended").strip()),
        "behind": (first, second),
        "reset": (second, first),
        "unmerged": (lost, None),
    }
    assert f"  reset: moved from {second[:10]} to {first[:10]}\n" in shop.run("runs", "show", run).out
    _, kept = shop.undo(run)
    assert kept["branch unmerged"] == f"it was deleted at {lost[:10]}, and an undo moves no branch"


def test_a_change_with_no_copy_is_not_called_no_change(shop):
    shown = shop.run("runs", "show", shop.perform(lambda: shop.write(".env", "KEY=1\n"))).out
    assert "added .env" in shown
    assert "No change was seen" not in shown
    assert "No change was seen" in shop.run("runs", "show", shop.perform(lambda: None)).out


def test_a_whole_limit_is_shown_without_a_fraction(shop):
    shop.write("roles/cto.md", "---\ntimeout: 1h\n---\nBuild.\n")
    assert "\nmax_seconds: 3600\n" in shop.run("runs", "show", shop.perform(lambda: None)).out
