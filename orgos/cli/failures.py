"""The one place where a command's failure is printed. It needs no click, so that `unparsed.py` can use it."""

import json
import os
import sys
from collections.abc import Callable, Sequence

from orgos.files import text
from orgos.files.errors import OrgosError

INTERRUPTED = 130  # the exit code that shells give for Ctrl-C


def reporting(argv: Sequence[str], run: Callable[[], int]) -> int:
    """The exit code of `run`. A failure that the user can mend is printed with no traceback."""
    try:
        return run()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # As after `| head`. Python would complain again when it flushes on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OrgosError as error:
        _print_error(argv, str(error))
    except OSError as error:
        file = error.filename or "output"
        _print_error(argv, f"{error.strerror}: {file}")
    return 1


def print_json_error(argv: Sequence[str], message: str) -> None:
    # The words are looked at, since the error may have kept them from being parsed.
    if "--json" in argv:
        print(json.dumps({"error": {"message": message}}), flush=True)


def _print_error(argv: Sequence[str], message: str) -> None:
    print(text.printable(f"orgos: {message}"), file=sys.stderr)
    print_json_error(argv, message)
