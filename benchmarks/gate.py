"""A passing `orgos gate hook` in the example company: python -m benchmarks.gate"""

import json
import tempfile
from pathlib import Path

from benchmarks.company import ORGOS, orgos
from benchmarks.timing import measure

TARGET = 4
CALLS = {
    "a short command": ("Bash", {"command": "git status"}),
    "a chain": ("Bash", {"command": "cd app && rm -rf build && uv run pytest -q 2>&1 | tail -5 > out.txt"}),
    "a commit message": ("Bash", {"command": "git commit -m \"$(cat <<'EOF'\nDrop rm -rf /\nEOF\n)\""}),
    "a file edit": ("Edit", {"file_path": "notes.md", "old_string": "a", "new_string": "b"}),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        orgos(Path(folder), "init", ".", "--template", "full")
        for name, (tool, given) in CALLS.items():
            call = json.dumps({"tool_name": tool, "tool_input": given, "cwd": folder})
            timing = measure([ORGOS, "gate", "hook"], Path(folder), stdin=call.encode())
            print(f"gate hook, {name:18} {timing} (target {TARGET}x)")


if __name__ == "__main__":
    main()
