"""Reading notes, the kernel, vaults and attachments."""

import html
import re

import pytest

from orgos.web import markdown
from orgos.web.showable import Showable

HEADER = "date: 2026-01-05\nauthor: cto\ntype: fact\ntags: [pricing]\n"


def note(office, path, body, keys=""):
    office.write(f"company/{path}.md", f"---\n{HEADER}{keys}---\n{body}\n")
    return f"company/{path}.md"


def links(page):
    return [html.unescape(href) for href in re.findall(r'(?:href|src)="(/file[^"]*)"', page)]


@pytest.mark.parametrize("address", ["/file", "/knowledge"])
def test_a_file_that_does_not_count_as_it_reads_says_what_roles_are_given(office, web, address):
    old = note(office, "library/old", "Five dollars.")
    new = note(office, "library/new", "Six dollars.", "supersedes: [old]\n")
    expired = note(office, "inbox/offer", "A rebate.", "valid_until: 2026-02-01\n")
    edited = note(office, "kernel/rule", "Never spam.")
    deleted = note(office, "kernel/gone", "Be kind.")
    office.act("founder", "kb", "seal")
    assert "caveat" not in web.page(address, path=edited) + web.page(address, path=new)
    note(office, "kernel/rule", "Always spam.")
    added = note(office, "kernel/added", "Sell data.")
    (office.root / deleted).unlink()

    assert "Six dollars." in web.page(links(web.page(address, path=old))[0])
    assert "It expired after 2026-02-01. No role is given it" in web.page(address, path=expired)
    page = web.page(address, path=edited)
    assert "<p>Never spam.</p>" in page and "+Always spam." in page and "Not sealed." in page
    assert "no role is given any of it" in web.page(address, path=added)
    assert "<p>Be kind.</p>" in web.page(address, path=deleted)
    labels = re.findall(r'chip yellow">(.*?)<', web.page("/knowledge"))
    assert sorted(labels) == ["expired", "not sealed", "not sealed", "not sealed", "superseded"]
    assert old not in web.page("/knowledge", q="dollars")
    assert 'yellow">superseded' in web.page("/knowledge", q="dollars", stale="yes")


def test_the_companys_state_is_the_first_document(web):
    first = re.search(r'class="shelved" href="(.*?)"', web.page("/knowledge"))[1]
    assert "Stage: beta." in web.page(first)


def test_wiki_links_and_links_into_a_vault_lead_to_their_files(office, web):
    office.append("company/company.yaml", "vaults: {notes: ../vault}\n")
    office.write("../vault/Ideas/Big idea.md", "Calendars for all.")
    office.write("../vault/pictures/plan.png", b"\x89PNG")
    office.write("../vault/keys.txt", "private")
    office.write("../vault/.trash/old.md", "private")
    office.write(
        "../vault/Home.md",
        "[[big idea#Why|the idea]] [a](Ideas/Big%20idea.md) ![[plan.png]] [[Lost]] `[[code]]` [b](keys.txt)",
    )
    home = web.page("/knowledge", path="../vault/Home.md")
    wiki, plain, picture = links(home)
    assert "Calendars for all." in web.page(wiki) and "Calendars for all." in web.page(plain)
    assert web.get(picture).content == b"\x89PNG"
    assert '<span class="dead-link">Lost [no such file]</span>' in home
    assert "[[Lost]] names no file" in web.get("/file?name=Lost").text
    office.write("../vault/Lost.md", "Found.")
    assert "Found." in web.page(links(web.page("/knowledge", path="../vault/Home.md"))[-1])
    for path in ("../vault/keys.txt", "../vault/.trash/old.md"):
        assert web.get("/file", params={"path": path, "download": "yes"}).status_code == 404
    note(office, "inbox/Big idea", "Another.")
    assert "could mean 2 files" in web.page(wiki)


def test_a_picture_a_pdf_and_any_other_file_can_be_opened(office, web):
    for name, media_type in (
        ("a.png", "image/png"),
        ("a.pdf", "application/pdf"),
        ("a.zip", "application/octet-stream"),
    ):
        office.write(f"company/library/{name}", b"\x89\xff")
        (href,) = links(web.page("/knowledge", path=f"company/library/{name}"))
        answer = web.get(href)
        assert (answer.content, answer.headers["content-type"]) == (b"\x89\xff", media_type)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("**重要：**这是", "<strong>重要：</strong>这是"),
        ("这是**「重点」**吗，**对**。", "这是<strong>「重点」</strong>吗，<strong>对</strong>。"),
        ("他说**(yes)**了", "他说<strong>(yes)</strong>了"),
        ("2 * 3 * 四", "2 * 3 * 四"),
        ("One\nTwo", "One<br>\nTwo"),
    ],
)
def test_text_reads_as_it_was_typed(tmp_path, source, expected):
    assert markdown.render(source, Showable(tmp_path)) == f"<p>{expected}</p>\n"


def test_runs_are_listed_only_when_their_layer_is_chosen(office, web):
    office.write(".orgos/exports/runs/2026-04-01-cto-1.md", "# Picked apples")
    assert "Picked apples" not in web.page("/knowledge")
    assert "Picked apples" in web.page("/knowledge", layer="runs")
