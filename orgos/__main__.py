"""The `orgos` program."""

# This module's name is fixed: hooks, MCP settings, services and crontabs start it as `python -m orgos`.

import gc
import io
import sys

from orgos import _NOT_ON_WINDOWS

_OBJECTS_BEFORE_COLLECTION = 200_000


def main() -> int:
    if sys.platform == "win32":
        sys.exit(_NOT_ON_WINDOWS)
    # Loading thousands of cached records would set off a collection every few hundred.
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTION)
    if sys.argv[1:3] == ["gate", "hook"] and "--help" not in sys.argv and "-h" not in sys.argv:
        # It runs before each of an agent's tool calls, and cannot afford to import click.
        from orgos.cli import hook

        return hook.main(sys.argv[3:])
    from orgos._finder import OwnModules

    sys.meta_path.insert(0, OwnModules())
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A company's text is UTF-8, whatever the locale can spell.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    code = _run(sys.argv[1:])
    gc.freeze()  # or the interpreter would free those records one by one on its way out
    return code


def _run(argv: list[str]) -> int:
    from orgos.cli import failures, unparsed

    match argv:
        case ["boot", role] if role[:1].isalnum() and role.isprintable():
            return failures.reporting(argv, lambda: unparsed.print_boot(role))
        case ["brief"]:
            return failures.reporting(argv, unparsed.print_brief)
        case _:
            from orgos.cli.main import run

            return run(argv)


if __name__ == "__main__":
    sys.exit(main())
