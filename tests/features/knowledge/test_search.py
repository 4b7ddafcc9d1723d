"""`kb search` over a company's files."""

import os
import re
import shutil
import sys
import time

import pytest

from tests.features.knowledge.shelves import found, git, note, repository

MODEL = "Xenova/all-MiniLM-L6-v2"


def test_a_result_has_its_path_title_and_a_snippet_and_the_search_changes_nothing(office):
    note(office, "library/port", "# The port\n\nWe moved the parser to C++ in March.")
    before = office.tree()
    (hit,) = office.json("kb", "search", "C++")
    assert (hit["path"], hit["title"], hit["layer"]) == ("company/library/port.md", "The port", "library")
    assert "parser to C++" in hit["snippet"]
    assert hit["score"] > 0
    assert found(office, "-the parser") == found(office, "--parser") == ["port"]
    assert office.tree() == before
    office.run("kb", "search", "parser", "--limt", "3", code=2)


def test_the_index_follows_edits_renames_and_deletions(office, monkeypatch):
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)  # so that no file is too fresh to be trusted
    file = note(office, "library/fruit", "apple")
    assert found(office, "apple") == ["fruit"]
    status = file.stat()
    file.write_text(file.read_text().replace("apple", "lemon"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (found(office, "apple"), found(office, "lemon")) == ([], ["fruit"])
    file.rename(file.with_name("citrus.md"))
    assert found(office, "lemon") == ["citrus"]
    file.with_name("citrus.md").unlink()
    assert found(office, "lemon") == []


@pytest.mark.parametrize("damage", ["garbage", "truncated", "folder"])
def test_a_damaged_index_is_rebuilt_without_a_word(office, damage):
    note(office, "library/fruit", "apple")
    found(office, "apple")
    index = office.root / ".orgos/search.db"
    index.write_bytes(b"nonsense" * 999 if damage == "garbage" else index.read_bytes()[:9000])
    if damage == "folder":
        index.unlink()
        index.mkdir()
    result = office.run("kb", "search", "apple")
    assert ("fruit.md" in result.out, result.err) == (True, "")


def test_first_searches_at_once_all_answer(office):
    for number in range(60):
        note(office, f"library/n{number}", f"item{number}")
    searches = [office.spawn("kb", "search", "item7") for _ in range(4)]
    assert {search.communicate()[0].split("\n")[0] for search in searches} == {"company/library/n7.md"}


def test_a_note_without_its_metadata_does_not_exist_and_check_says_so(office):
    office.write("company/inbox/bare.md", "---\nauthor: cto\n---\napple")
    office.write("company/inbox/latin.md", "apple café".encode("latin-1"))
    note(office, "inbox/slashes", "apple", date="03/04/2026")
    note(office, "inbox/good", "apple")
    office.write("company/inbox/picture.png", b"\x89PNG")
    assert found(office, "apple") == ["good"]
    assert "bare.md" in office.run("kb", "search", "apple").err
    problems = {p["path"][14:]: p for p in office.json("check", code=1)["problems"] if "inbox/" in p["path"]}
    assert {path: p["severity"] for path, p in problems.items()} == {
        "bare.md": "warning",
        "latin.md": "error",
        "slashes.md": "error",
    }
    assert "date, type, tags" in problems["bare.md"]["message"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff\r\n---\r\nDate: 5 April 2026\r\nAuthor: @CTO\r\nType: Fact\r\nTags: Pricing, eu\r\n---\r\napple\r\n",
        "# T\n\n---\ndate: 2026年4月5日\nauthor: cto\ntype: fact\ntags:\n  - pricing\n  - eu\n---\napple\n",
        "---\ndate: 2026/04/05 09:00\nauthor: cto\ntype: fact\ntags: '#pricing #eu'\nvalidUntil:\n---\napple\n",
    ],
)
def test_headers_as_people_type_them(office, text):
    office.write("company/library/n.md", text.encode())
    filters = (
        "--author",
        "cto",
        "--tag",
        "pricing",
        "--tag",
        "EU",
        "--since",
        "2026-04-05",
        "--until",
        "2026-04-05",
    )
    assert found(office, "apple", *filters) == ["n"]


def test_filters(office):
    note(office, "library/old", "apple", date="2026-01-01", tags="[a, b]")
    note(office, "inbox/new", "apple", author="cmo", tags="[a]")
    office.write("company/memory/cpo/2026-02-02.md", "- apple")
    office.write("company/deliverables/report.md", "---\nfrom: cpo\ncreated: 2026-03-03\n---\napple")
    office.write("company/decisions/choice.md", "---\nwhy: apple\ndate: 2026-03-04\n---\n")
    for options, expected in {
        "--layer library,decisions": {"old", "choice"},
        "--tag a --tag b": {"old"},
        "--author CPO": {"2026-02-02", "report"},
        "--since 10d": {"new"},
        "--since 2026-02-02 --until 2026-03-03": {"2026-02-02", "report"},
    }.items():
        assert set(found(office, "apple", *options.split())) == expected
    assert len(found(office, "apple", "--limit", "2")) == 2
    assert found(office, "calendars") == ["identity"]
    assert "Did you mean 'library'" in office.refused("kb", "search", "apple", "--layer", "libary")
    assert "over the limit" in office.refused("kb", "search", "apple " * 1000)


def test_a_vault_needs_no_metadata_and_is_never_written(office, tmp_path):
    office.write("../vault/deep/定价.md", "我们的定价策略")
    office.write("../vault/template.md", "---\ndate: {{date}}\n  x: [\n---\napple")
    office.write("../vault/.obsidian/hidden.md", "apple")
    secret = office.write("../elsewhere.md", "apple")
    (tmp_path / "vault/link.md").symlink_to(secret)
    office.append("company/company.yaml", "vaults: {notes: ../vault, gone: ../nowhere}\n")
    before = sorted((tmp_path / "vault").rglob("*"))
    assert [hit["path"] for hit in office.json("kb", "search", "价")] == ["../vault/deep/定价.md"]
    assert (
        found(office, "apple", "--layer", "notes")
        == found(office, "apple", "--layer", "vault")
        == ["template"]
    )
    complaints = office.run("kb", "search", "apple").err
    assert "nowhere" in complaints
    assert "link.md: leads outside" in complaints
    assert sorted((tmp_path / "vault").rglob("*")) == before


def test_a_vault_around_the_company_does_not_bring_back_what_expired(office):
    note(office, "library/old", "apple", valid_until="2026-04-02")
    office.write("../mine.md", "apple")
    office.append("company/company.yaml", "vaults: {all: ..}\n")
    assert found(office, "apple") == ["mine"]


def test_the_job_pulls_each_vault_and_one_failure_stops_no_other(office, tmp_path):
    office.write("../origin/first.md", "apple")
    repository(tmp_path / "origin")
    git(tmp_path, "clone", "-q", "origin", "vault")
    git(tmp_path, "clone", "-q", "origin", "lost")
    git(tmp_path / "lost", "remote", "set-url", "origin", tmp_path / "nowhere")
    office.write("../origin/second.md", "quince")
    repository(tmp_path / "origin")
    office.append("company/company.yaml", "vaults: {lost: ../lost, notes: ../vault}\n")
    office.write("protocols/schedules.yaml", "jobs:\n  vaults: {cron: '0 9 * * *', do: kb-pull}\n")
    office.run("tick")
    assert found(office, "quince") == ["second"]
    (run,) = office.json("runs")
    assert (run["outcome"], run["reason"][:12]) == ("failed", "lost: failed")
    shutil.rmtree(tmp_path / "lost/.git")
    assert [one["outcome"] for one in office.json("kb", "pull")] == ["skipped", "current"]


def test_the_real_model_finds_a_paraphrase_and_embeds_only_what_is_new(office):
    pytest.importorskip("fastembed")
    note(office, "library/churn", "Customers cancel their subscriptions when invoices surprise them.")
    note(office, "library/garden", "Tomatoes want sun.")
    note(office, "library/chinese", "小猫在睡觉")
    question = "why do clients leave after billing"
    assert found(office, question) == []
    office.append("company/company.yaml", f"embedding_model: {MODEL}\n")
    first = office.run("kb", "search", question)
    assert first.out.startswith("company/library/churn.md")
    assert "Embedding" in first.err
    assert "Embedding" not in office.run("kb", "search", question).err
    assert found(office, question, "--keyword") == found(office, "定价") == []
    note(office, "library/churn", "Customers cancel over invoices.", valid_until="2026-04-02")
    assert "churn" not in found(office, question)


def test_without_the_extra_a_named_model_falls_back_to_keywords_and_says_so(office, monkeypatch):
    monkeypatch.setitem(sys.modules, "orgos.features.knowledge.search.semantic", None)
    monkeypatch.delattr("orgos.features.knowledge.search.semantic", raising=False)
    office.append("company/company.yaml", f"embedding_model: {MODEL}\n")
    result = office.run("kb", "search", "calendars")
    assert "identity.md" in result.out
    assert "`semantic` extra" in result.err
    assert "`semantic` extra" in office.refused("kb", "search", "calendars", "--semantic")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("spring catalogue", "Spring Catalogue"),
        ("lookbook", "Spring Catalogue"),
        ("Quillfeather Press", "order"),
        ("Marlowe", "order"),
        ("vellum", "order"),
        ("Zanzibar", "Zanzibar"),
        ("heron", "2026-04-01-heron"),
        ("egret", "2026-04-01-heron"),
        ("Tidewater", "2026-04-01-heron"),
    ],
)
def test_a_note_is_found_by_its_name_aliases_and_properties(office, query, name):
    office.write(
        "../vault/Spring Catalogue.md", "---\r\naliases:\r\n  - Lookbook\r\n---\r\n# Plans\r\nPrint it."
    )
    properties = 'supplier: "[[Quillfeather Press]]"\nauthor: [[Marlowe]]\nstock:\n- vellum\n'
    office.write("../vault/order.md", f"---\n{properties}---")
    office.write("../vault/Zanzibar.md", "")
    note(office, "library/2026-04-01-heron", "# Birds\nThey wade.", aliases="[egret]", source="Tidewater")
    office.append("company/company.yaml", "vaults: {notes: ../vault}\n")
    assert found(office, query) == [name]
    assert "Quillfeather Press" in office.json("kb", "search", "supplier")[0]["snippet"]


def test_what_a_link_leads_to_is_searched_once_or_the_link_is_named(office, tmp_path):
    office.write("../vault/deep/own.md", "apple")
    office.write("../theirs/theirs.md", "apple")
    links = {"self": ".", "deep/up": "..", "again": "deep", "twin.md": "deep/own.md", "team": "../theirs"}
    for name, target in (links | {"usb": "../unplugged", "circle": "circle", "a.png": "gone.png"}).items():
        (tmp_path / "vault" / name).symlink_to(target)
    office.append("company/company.yaml", "vaults:\n  notes: ../vault\n")
    assert found(office, "apple") == ["own"]
    complaints = office.run("kb", "search", "apple").err
    assert sorted(re.findall(r"vault/(\S+):", complaints)) == ["circle", "team", "usb"]
    assert f"{tmp_path}/theirs, which is not searched" in complaints
    office.append("company/company.yaml", "# and\n  team: ../theirs\n")
    assert sorted(found(office, "apple")) == ["own", "theirs"]
    assert "team" not in office.run("kb", "search", "apple").err
