"""Prints docs/events.md from the events' own classes, docstrings and comments: make docs"""

import importlib
import inspect
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import orgos
from orgos.files.events import Event
from orgos.files.stored import Stored, unwrap

PACKAGE = Path(orgos.__file__).parent
# The head of the page explains these once.
SHARED = {field.key for field in Event.fields()}
LONG_LIST = 7  # so many fields are not listed a second time
HEAD = """\
# Events

To see who did what and when, read the journal with `orgos history`.
This page, which `make docs` generates, says what each line can hold.

```console
$ orgos signal send --to cto --title 'Say hello'
$ orgos history --json
```

`--role`, `--signal`, `--task` and `--since` narrow it. It shows the last 50 events unless you give `--limit`.

| Key | In | Meaning |
|---|---|---|
| `id`, `n`, `at`, `event`, `actor` | Every event | Its id, [order](format.md#the-journal), time, name and actor |
| `in_run` | Any event | The run that caused it, which puts it on that run's [receipt](receipts.md) |
| `via` | Any event | The message from chat that was being obeyed |
| `sends` | Those that list it | Signals that it owes. Each is written exactly once. |
| `signal` with `shares` | Those that list them | It consumes that signal for those recipients. |

A field with nothing to say is left out of the line. Below, a field is explained where it first appears.
"""


def records():
    """Every stored record of the package, in the order of its file."""
    for file in sorted(PACKAGE.rglob("*.py")):
        if re.search(r'(?m)^class \w+\(.*(Stored|name=")', file.read_text()):
            name = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
            for value in vars(importlib.import_module(name)).values():
                if isinstance(value, type) and issubclass(value, Stored) and value.__module__ == name:
                    yield value


def explanation(record, field):
    """Its choices, and the comment beside it in the source."""
    owner = next(base for base in record.__mro__ if vars(base).get(field.name) is field)
    comments = re.findall(rf"(?m)^    {field.name}: .*?  # (.*)", inspect.getsource(owner))
    hint = unwrap(field.hint)[0]
    choices = [", ".join(f"`{choice}`" for choice in get_args(hint))] if get_origin(hint) is Literal else []
    return "; ".join(choices + comments)


def keys(record):
    return {field.key for field in record.fields()}


def fields(record, explained, earlier=()):
    left_out = SHARED if issubclass(record, Event) else set()
    listed = []
    for other in earlier:
        if len(keys(other) - SHARED) >= LONG_LIST and keys(other) <= keys(record):
            left_out = keys(other)
            listed = [f"Those of `{other.stored_name}`"]
            break
    for field in record.fields():
        if field.key in left_out:
            continue
        words = "" if field in explained else explanation(record, field)
        explained.add(field)
        listed.append(f"`{field.key}` ({words})" if words else f"`{field.key}`")
    return ", ".join(listed)


def meaning(record):
    assert record.__doc__, f"{record.__name__} needs a docstring that says when it is recorded"
    return " ".join(record.__doc__.split())


def noun(event):
    return event.stored_name.partition(".")[0]


def page():
    found = list(records())
    events = [record for record in found if issubclass(record, Event) and record.stored_name]
    explained = set()
    lines = [HEAD, "| Event | When | Fields |", "|---|---|---|"]
    events.sort(key=noun)
    for place, event in enumerate(events):
        listed = fields(event, explained, earlier=events[:place])
        lines.append(f"| `{event.stored_name}` | {meaning(event)} | {listed} |")
    lines += ["", "## A run's `data`", "", "| Where | Fields |", "|---|---|"]
    for record in found:
        if re.match(r"In (the data of|a run's data)", record.__doc__ or ""):
            lines.append(f"| {meaning(record)} | {fields(record, explained)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
