"""Agents' Markdown, and the files that it may name."""

import pytest

from orgos.web import markdown
from orgos.web.showable import Showable


@pytest.fixture
def render(office):
    office.write("company/qa/shot.png", b"\x89PNG")
    office.write("company/qa/shot.svg", "<svg/>")
    office.write(".env", "KEY=private")
    (office.root / "company/qa/link.md").symlink_to(office.write("../outside.md", "private"))
    return lambda source: markdown.render(source, Showable(office.root), "company/qa/report.md")


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        '```"><script>\n<script>\n```',
        "```html\n<script>\n```",
        "[a](javascript:alert(1)) [b](data:text/html,x) [c](vscode://file/x) [d](//example.com) [e](/do/run)",
        "![a](https://example.com/a.png) ![b](//example.com/b.png) ![c](data:image/png;base64,AA==) ![d](shot.svg)",
        "![a][far]\n\n[far]: https://example.com/a.png",
        "[a](../../../outside.md) [b](link.md) [c](%2e%2e/%2e%2e/%2e%2e/outside.md) [d](../../.env) [e](a%00b)",
    ],
)
def test_nothing_runs_loads_or_leads_outside(render, source):
    html = render(source)
    assert html.strip()
    assert not any(tag in html for tag in ("<script", "<img", "<a ", "</a>"))


def test_links_images_tables_and_code_of_the_company_work(render):
    html = render("[a](../context/identity.md) [b](roles/cto.md) [c](https://example.com) ![d](shot.png)")
    for path in ("company%2Fcontext%2Fidentity.md", "roles%2Fcto.md", "company%2Fqa%2Fshot.png"):
        assert f'"/file?path={path}"' in html
    assert 'href="https://example.com"' in html
    assert '<span class="k">def</span>' in render("```python\ndef f(): ...\n```")
    assert "<td>1</td>" in render("| a |\n|---|\n| 1 |")


def test_a_long_text_is_plain_but_whole(render):
    assert render("<b> " * markdown.LONGEST_RENDERED + "end").endswith("&lt;b&gt; end</code></pre>")


def test_no_page_reads_a_file_outside_the_company(office, web, render):
    for path in (
        "../outside.md",
        str(office.root.parent / "outside.md"),
        "company/qa/link.md",
        ".env",
        "",
        "\0",
    ):
        answer = web.get("/file", params={"path": path})
        assert answer.status_code != 200
        assert "private" not in answer.text + web.get("/knowledge", params={"path": path}).text
    office.write("company/tasks/t.md", "---\ntitle: T\nproposal: ../outside.md\nreport: .env\n---\n")
    page = web.page("/board", task="t")
    assert (page.count("It cannot be shown"), "private" in page) == (2, False)
    assert web.get("/file?path=company/qa/shot.png").headers["content-type"] == "image/png"
