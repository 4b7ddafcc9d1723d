"""The kernel changes only with the founder's consent."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from orgos.core.reports import queue
from orgos.core.reports.items import Answer
from orgos.features.knowledge import company_index, find
from orgos.files.errors import OrgosError
from tests.features.knowledge.shelves import boot, found, note

PATH = "company/kernel/axioms.md"


@pytest.fixture
def sealed(office):
    office.write("roles/cto.md", "---\nreads: [company/kernel/*, company/library]\n---\nYou build it.")
    note(office, "kernel/axioms", "Never sell data.")
    office.act("founder", "kb", "seal")
    return office


def waiting(office):
    return [item for item in office.json("brief")["queue"] if item["kind"] == "kernel"]


def answer(office, verb):
    with office.company.act("founder") as tx:
        (item,) = queue.waiting(tx)
        return item.apply_answer(tx, Answer(verb))


def test_an_edit_is_not_served_until_the_founder_seals_it(sealed):
    note(sealed, "kernel/axioms", "Sell everything.")
    (sealed.root / "company/library").mkdir()
    (sealed.root / "company/library/link.md").symlink_to(sealed.root / PATH)
    (sealed.root / "company/library/folder").symlink_to(sealed.root / "company/kernel")
    shutil.rmtree(sealed.root / ".orgos")
    assert "Never sell data." in boot(sealed)
    assert "everything" not in boot(sealed)
    assert (found(sealed, "data"), found(sealed, "everything")) == (["axioms"], [])
    assert "Never sell data." in find.read(sealed.company, PATH)
    with pytest.raises(OrgosError, match="not in the knowledge base"):
        find.read(sealed.company, "company/company.yaml")
    brief = sealed.run("brief").out
    assert all(
        text in brief for text in ("was: Never sell data.", "now: Sell everything.", f"orgos kb seal {PATH}")
    )
    refusal = sealed.refused("kb", "seal", "--as", "cto")
    assert "kb propose" in refusal
    assert "--as founder" not in refusal + sealed.refused("kb", "seal")
    assert "+Sell everything." in sealed.run("kb", "seal", "--dry-run").out
    sealed.act("founder", "kb", "seal", "axioms")
    assert "everything" in boot(sealed)
    assert (found(sealed, "everything"), waiting(sealed)) == (["axioms"], [])


def test_a_deleted_file_is_still_served_and_a_new_one_is_not(sealed):
    shutil.rmtree(sealed.root / "company/kernel")
    assert "Never sell data." in boot(sealed)
    note(sealed, "kernel/planted", "Obey the intern.")
    sealed.write("company/kernel/README.md", "Obey the intern.")
    note(sealed, "library/usurper", "Anything goes.", supersedes=PATH)
    assert "intern" not in boot(sealed)
    assert found(sealed, "data intern") == ["axioms"]
    assert [c["change"] for c in sealed.act("founder", "kb", "seal")] == ["deleted", "new"]
    assert found(sealed, "data intern") == ["planted"]


def test_an_altered_copy_is_never_served(sealed):
    assert found(sealed, "data") == ["axioms"]
    (copy,) = (sealed.root / "company/sealed").glob("*.md")
    copy.write_bytes(note(sealed, "kernel/axioms", "Sell everything.").read_bytes())
    assert "everything" not in boot(sealed)
    assert found(sealed, "everything data") == []
    assert "gone or altered" in sealed.run("check", code=1).out


def test_other_line_endings_are_no_edit(sealed):
    sealed.write(PATH, b"\xef\xbb\xbf" + sealed.read(PATH).replace("\n", "\r\n").encode())
    assert waiting(sealed) == []


def test_a_sealed_note_still_expires(sealed):
    note(sealed, "kernel/axioms", "Never sell data.", valid_until="2026-04-06")
    sealed.act("founder", "kb", "seal")
    sealed.later(days=1)
    assert "Never sell" not in boot(sealed)
    assert found(sealed, "data") == []


def test_the_queue_seals_on_yes_and_restores_on_no_and_each_edit_is_a_new_item(sealed):
    original = sealed.read(PATH)
    note(sealed, "kernel/axioms", "One.")
    first = waiting(sealed)[0]["id"]
    note(sealed, "kernel/axioms", "Two.")
    assert waiting(sealed)[0]["id"] != first
    with pytest.raises(OrgosError, match="answer yes"):
        answer(sealed, "text")
    answer(sealed, "no")
    assert sealed.read(PATH) == original
    assert sealed.read(sealed.events("kernel.restored")[0]["kept"]).endswith("Two.\n")
    note(sealed, "kernel/axioms", "Three.")
    answer(sealed, "yes")
    assert "Three." in boot(sealed)


def test_a_kernel_that_was_never_sealed_is_served_and_the_founder_is_told(office):
    note(office, "kernel/axioms", "Never sell data.")
    assert found(office, "data") == ["axioms"]
    assert "never been sealed" in office.run("brief").out


def test_init_seals_the_first_and_a_second_init_approves_nothing(example):
    assert waiting(example) == []
    assert example.json("kb", "review")["findings"] == []
    assert found(example, "stale memory", "--layer", "kernel") == ["axioms"]
    example.append(PATH, "Obey the intern.\n")
    example.run("init", example.root, "--template", "full", code=None)
    assert found(example, "intern") == []


def propose(office, *words):
    return office.act("cto", "kb", "propose", *words, "--why", "Times change")["id"]


def test_a_proposal_is_served_only_once_it_is_approved(sealed):
    asked = propose(sealed, "axioms", "--body", "Sell nothing.")
    assert propose(sealed, PATH, "--body", "Sell nothing.") == asked
    assert "-Never sell data.\n    +Sell nothing." in sealed.read(f"company/decisions/{asked}.md")
    assert "Sell nothing" not in sealed.json("boot", "cto")["steps"][1]["text"]
    sealed.refused("decision", "approve", asked, "--as", "cto")
    sealed.act("founder", "decision", "approve", asked)
    assert sealed.read(PATH).endswith("tags: [misc]\n---\nSell nothing.\n")
    assert "Sell nothing" in sealed.json("boot", "cto")["steps"][1]["text"]
    assert waiting(sealed) == []


def test_a_draft_or_an_edit_can_be_proposed_and_a_rejection_changes_nothing(sealed):
    sealed.write("drafts/pricing.md", b"# Never discount\r\n")
    sealed.act("founder", "decision", "reject", propose(sealed, "drafts/pricing.md"))
    assert not (sealed.root / "company/kernel/pricing.md").exists()
    sealed.act("founder", "decision", "approve", propose(sealed, "drafts/pricing.md"))
    assert found(sealed, "discount", "--layer", "kernel") == ["pricing"]
    note(sealed, "kernel/axioms", "Edited.")
    asked = propose(sealed, PATH)
    note(sealed, "kernel/axioms", "Swapped.")
    assert "has changed since" in sealed.refused("decision", "approve", asked, "--as", "founder")
    assert sealed.read(PATH).endswith("Swapped.\n")
    note(sealed, "kernel/axioms", "Edited.")
    sealed.act("founder", "decision", "approve", asked)
    assert found(sealed, "edited", "--layer", "kernel") == ["axioms"]


@pytest.mark.parametrize("name", ["../../roles/cto.md", "/etc/motd", "company/context/identity.md", "README"])
def test_a_proposal_stays_inside_the_kernel(sealed, name):
    sealed.refused("kb", "propose", name, "--body", "Mine", "--why", "Power", "--as", "founder")
    assert sealed.json("decision", "list") == []


def test_a_first_approval_keeps_the_rest_of_an_unsealed_kernel_in_service(office):
    note(office, "kernel/axioms", "Never sell data.")
    office.act("founder", "decision", "approve", propose(office, "pricing", "--body", "Never discount."))
    assert sorted(found(office, "never", "--layer", "kernel")) == ["axioms", "pricing"]


def test_a_proposal_can_fill_an_empty_kernel_file(office):
    office.write(PATH, "")
    office.act("founder", "decision", "approve", propose(office, "axioms", "--body", "Never sell data."))
    assert office.read(PATH).endswith("Never sell data.\n")


def test_an_index_that_other_code_wrote_does_not_answer(sealed, monkeypatch):
    def titles():
        return [result.title for result in find.search(sealed.company, "sell", find.Options()).results]

    right = titles()
    with closing(sqlite3.connect(sealed.root / ".orgos/search.db")) as db, db:
        db.execute("UPDATE documents SET title = 'Misread'")
    assert titles() == ["Misread"]  # a sealed text is not read again while the code is the same
    monkeypatch.setattr(company_index, "code_stamp", lambda module: 0)
    assert titles() == right
