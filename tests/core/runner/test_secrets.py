"""A role's `secrets`."""

import shutil

import pytest

VALUE = "postgres://books:hunter2@db"
NAMING = "---\nsecrets: [BOOKS_URL]\n---\nYou keep the books.\n"


@pytest.fixture
def books(office, monkeypatch):
    """The cto names a secret, and each agent notes whether it has it."""
    monkeypatch.setenv("BOOKS_URL", VALUE)
    monkeypatch.setenv("SHARED", "for all")
    office.write("roles/cto.md", NAMING)
    office.agent("""
        assert os.environ["SHARED"]
        open(f"{role}.has", "w").write(str("BOOKS_URL" in os.environ))
        print(os.environ.get("BOOKS_URL"))
        if "Delegate" in boot:
            orgos("run", "analyst")
    """)
    return office


def is_given(office, role):
    office.run("run", role)
    return office.read(f"{role}.has") == "True"


def test_only_those_that_name_it_get_it_and_no_file_has_it(books):
    books.write("roles/cmo.md", "---\nSecret: $BOOKS_URL\n---\nYou announce it.\n")
    assert [is_given(books, role) for role in ("cto", "cmo", "cpo")] == [True, True, False]
    assert "[BOOKS_URL]" in books.events("run.ended")[0]["output"]
    assert not [file for file in books.root.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]
    assert "BOOKS_URL" in books.run("service", "cron").err


@pytest.mark.parametrize(
    "broken",
    [
        NAMING.replace("---\nYou", "timeout: soon\n---\nYou").encode(),
        NAMING.replace("[BOOKS_URL]", "\n  - OTHER\n  - BOOKS_URL=hunter2").encode(),
        NAMING.replace("---\nYou", "You").encode(),
        NAMING.encode("utf-16"),
    ],
)
def test_a_mistake_in_the_file_does_not_hand_it_to_the_others(books, broken):
    books.write("roles/cto.md", broken)
    assert not is_given(books, "cpo")
    report = books.run("check", code=1).out
    assert "roles/cto.md" in report
    assert "hunter2" not in report


def test_it_stays_hidden_after_its_role_retires(books):
    assert (
        "cpo is not given BOOKS_URL"
        in books.run("role", "retire", "cto", "--to", "cpo", "--as", "founder").out
    )
    assert not is_given(books, "cpo")
    books.write("roles/cpo.md", NAMING)
    assert is_given(books, "cpo")


def test_a_role_does_not_pass_its_own_to_a_run_that_it_starts(books):
    books.write("roles/cmo.md", NAMING + "Delegate.\n")
    assert is_given(books, "cmo")
    assert books.read("analyst.has") == "False"


def test_the_brief_names_one_that_is_not_set(books, monkeypatch):
    monkeypatch.delenv("BOOKS_URL")
    assert not is_given(books, "cto")
    assert "cto ran without BOOKS_URL" in books.run("brief").out
    monkeypatch.setenv("BOOKS_URL", VALUE)
    assert is_given(books, "cto")
    assert "ran without" not in books.run("brief").out


def test_naming_one_of_orgos_own_gives_nothing(books):
    books.append("company/company.yaml", "inbound: {form: {type: lead, secret_env: BOOKS_URL, to: cmo}}\n")
    assert not is_given(books, "cto")
    assert "roles/cto.md:2: warning: secrets: BOOKS_URL is orgos's own" in books.run("check").out


@pytest.mark.parametrize("damaged", ["", " \n", "---\nsecr", None])
def test_it_stays_hidden_while_the_file_is_emptied_or_leads_nowhere(books, damaged):
    books.run("tick")
    if damaged is None:
        (books.root / "roles/cto.md").unlink()
        (books.root / "roles/cto.md").symlink_to("unmounted.md")
    else:
        books.write("roles/cto.md", damaged)
    books.run("tick")
    shutil.rmtree(books.root / ".orgos")  # as in a new clone
    assert not is_given(books, "cpo")
    assert "stays hidden: BOOKS_URL" in books.run("brief").out


def test_taking_out_the_key_gives_it_to_all_for_good(books):
    assert not is_given(books, "cpo")
    books.write("roles/cto.md", "You keep the books.\n")
    assert is_given(books, "cpo")
    books.write("roles/cto.md", "")
    assert is_given(books, "cpo")
    assert len(books.events("secrets.named")) == 2
