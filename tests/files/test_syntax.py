"""The reader of plain lines never differs from the one that takes any YAML."""

import random

from orgos.files import full_yaml, header, syntax

KEYS = ["to", "title", "from", "not_before", "created", "null", "_to", "a_", "prompt"]
PIECES = [
    *"aaab019_é中 .,;@/+()?!'’$%&=-::#[]{}\"*|>~：\t\xa0\x85²",
    "null",
    "Null",
    ", ",
    "09:00",
    "word",
    " two",
]


def test_plain_lines_are_read_as_yaml_reads_them():
    rng = random.Random(1)
    plain = 0
    for _ in range(10_000):
        lines = []
        for _ in range(rng.randint(1, 2)):
            value = "".join(rng.choices(PIECES, k=rng.randint(0, 5)))
            lines.append(
                rng.choice(["{}: {}", "{}: a{}", "{}: [{}]", "{}: [a{}]"]).format(rng.choice(KEYS), value)
            )
        text = "\n".join(lines) + rng.choice(["", "\n"])
        if node := syntax.parse_plain(text, first_line=2):
            plain += 1
            assert node == full_yaml.parse(text, "a.md", first_line=2), text
    assert plain > 500


def test_the_header_of_a_sent_signal_is_plain():
    fields = {"title": "Ship it, today!", "to": ("cto", "cpo"), "created": "2026-04-06T09:00:00.120+08:00"}
    written = header.split(header.render(fields, "Body"), "a.md").header
    assert syntax.parse_plain(written, first_line=1).plain() == {**fields, "to": ["cto", "cpo"]}
