"""The commands that `xargs` and GNU `parallel` put together from a template and their input."""

import re
from collections.abc import Iterator
from itertools import product

from orgos.features.gate.shell.command import UNKNOWN, Command, Options, parse_options

_XARGS_OPTIONS = (
    "-I -J -R -S -n -P -L -d -a -s -E "
    "--max-args --max-procs --max-chars --delimiter --arg-file --process-slot-var"
)
_PARALLEL_OPTIONS = (
    "-I -j -P -n -N -L -d -a -S -C --jobs --max-procs --max-args --delimiter --arg-file --colsep --sshlogin "
    "--halt --timeout --retries --delay --joblog --results --tagstring --tmpdir --workdir --wd --env --load --memfree"
)
_SOURCES = (":::", ":::+", "::::", "::::+")  # with four colons, the words name files of arguments
_SLOT = r"\{(\d*)(|\.|/|//|/\.)\}"  # such as {}, {2} or {/.}, which is taken for the whole argument
_WORD = r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+"""


def started_by_xargs(command: Command) -> Iterator[Command]:
    options = parse_options(_with_joined_values(command.args), _XARGS_OPTIONS, leading=True)
    template = options.operands
    given = UNKNOWN if options.has("-a", "--arg-file") else command.stdin or UNKNOWN
    placeholder = next(iter(options.values_of("-I", "-J", "--replace")), "")
    if options.has("-J") and placeholder in template:  # BSD's, which puts all the words in its place
        at = template.index(placeholder)
        yield command.child(*template[:at], *_items(given, options), *template[at + 1 :])
    elif placeholder:
        for item in _items(given, options):
            yield command.child(*(word.replace(placeholder, item) for word in template))
    elif template:
        items = _items(given, options)
        size = next(iter(options.values_of("-n", "--max-args")), "")
        step = int(size) if size.isdecimal() and int(size) else len(items) or 1
        for at in range(0, len(items) or 1, step):
            yield command.child(*template, *items[at : at + step])


def started_by_parallel(command: Command) -> Iterator[Command]:
    """It gives each job to a shell. With no template, each argument is a job."""
    options = parse_options(command.args, _PARALLEL_OPTIONS, leading=True)
    if options.has("--dry-run", "--version", "--help", "--citation"):
        return
    words, *sources = _split_at_sources(options.operands)
    if options.has("-a", "--arg-file"):
        sources.append([_as_item(UNKNOWN)])
    template = " ".join(map(_quoted, words) if options.has("-q", "--quote") else words)
    for placeholder in filter(None, options.values_of("-I")):
        template = template.replace(placeholder, "{}")
    if not sources:
        sources.append(_items(command.stdin or UNKNOWN, options, whole_lines=True))
    # The reader stops at its limit of commands, however many combinations there are.
    for job in product(*sources):
        arguments = " ".join(job).split() if options.has("-C", "--colsep") else list(job)
        yield command.child("sh", "-c", _job_text(template, arguments))


def split_words(line: str) -> list[str]:
    """At blanks, and heeding quotes and backslashes, as `xargs` and `env -S` do."""
    quoting = r""""([^"]*)"|'([^']*)'|\\(.)"""
    return [re.sub(quoting, r"\1\2\3", word) for word in re.findall(_WORD, line)]


def _with_joined_values(args: tuple[str, ...]) -> list[str]:
    """`-i` and `--replace` take a value only where it is joined to them."""
    words = list(args)
    leading = len(args) - len(parse_options(args, _XARGS_OPTIONS, leading=True).operands)
    for at, word in enumerate(words[:leading]):
        if match := re.fullmatch(r"(?:-([0rtp]*)i|--replace$)(.*)", word):
            letters = match[1] or ""
            placeholder = match[2] or "{}"
            words[at] = f"-{letters}I{placeholder}"
    return words


def _items(given: str, options: Options, *, whole_lines: bool = False) -> list[str]:
    """The arguments that are read from this input."""
    for delimiter in options.values_of("-d", "--delimiter"):
        if len(delimiter) == 1:
            given = given.replace(delimiter, "\n")
    if whole_lines or options.has("-0", "--null", "-d", "--delimiter"):
        items = given.splitlines()
    elif options.has("-I", "--replace"):
        items = [" ".join(split_words(line)) for line in given.splitlines()]
    else:
        items = split_words(given)
    return [_as_item(item) for item in items if item]


def _as_item(word: str) -> str:
    """Output that is not known, or a file that was not read, may list any number of paths."""
    if word.startswith(UNKNOWN) and word.endswith((UNKNOWN, ">")):
        return f"{UNKNOWN}*"
    return word


def _split_at_sources(operands: list[str]) -> list[list[str]]:
    """The template's words, and then the arguments of each source."""
    groups: list[list[str]] = [[]]
    names_files = False
    for word in operands:
        if word in _SOURCES:
            groups.append([])
            names_files = word.startswith("::::")
        else:
            groups[-1].append(_as_item(UNKNOWN) if names_files else word)
    return groups


def _job_text(template: str, arguments: list[str]) -> str:
    def filled(slot: re.Match[str]) -> str:
        chosen = arguments[int(slot[1]) - 1 :][:1] if slot[1] else arguments
        # In the place of the program, an argument is shell text and not one word.
        return " ".join(chosen if slot.start() == 0 else map(_quoted, chosen))

    has_slot = re.search(_SLOT, template)
    return re.sub(_SLOT, filled, template if has_slot else f"{template} {{}}".lstrip())


def _quoted(word: str) -> str:
    if re.fullmatch(rf"[\w./*=@:+{{}}{UNKNOWN}-]+", word):
        return word  # which keeps it one word where the template has quotes around it already
    return "'" + word.replace("'", "'\\''") + "'"
