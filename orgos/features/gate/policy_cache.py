"""The validated policy, kept as JSON beside stamps of all that it was made from.

The hook runs before every tool call, and can afford neither YAML nor the company's lock and cache.
"""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from orgos.features.gate.policy import PATH, Policy, Rule

CACHE = ".orgos/gate-policy.json"
_PACKAGE = os.path.dirname(sys.modules["orgos"].__file__ or "") + "/"


def load_policy(root: str) -> Policy:
    """The company's policy. Raises OrgosError if gates.yaml is broken."""
    path = os.path.join(root, PATH)
    # A gates.yml or a dangling link must not pass for having no policy, so reading goes on to report it.
    misnamed = path.removesuffix(".yaml") + ".yml"
    if not os.path.lexists(path) and not os.path.lexists(misnamed):
        return Policy()
    return _cached_policy(root) or _read_and_cache(root)


def _cached_policy(root: str) -> Policy | None:
    """None if there is none, or if orgos, gates.yaml or a role that matters has changed since."""
    # A cache that is missing, damaged or of another shape is simply made again.
    with suppress(OSError, ValueError, TypeError):
        with open(os.path.join(root, CACHE), "rb") as cache:
            code_stamps, text, team_stamps, (rules, protect, role_ids) = json.load(cache)
        with open(os.path.join(root, PATH), encoding="utf-8-sig") as gates:
            # One character more shows an addition, without reading a file of any size.
            same_text = gates.read(len(text) + 1) == text
        same_team = not role_ids or team_stamps == _team_stamps(root)
        same_code = code_stamps == _code_stamps(code_stamps)
        if same_text and same_team and same_code:
            # JSON holds each record as a list, in the order of its fields.
            return Policy(rules=[Rule(*rule) for rule in rules], protect=protect, role_ids=role_ids)
    return None


def _read_and_cache(root: str) -> Policy:
    from pathlib import Path

    from orgos.core.state import clone
    from orgos.features.gate import settings
    from orgos.files import write
    from orgos.files.errors import OrgosError

    # Stamped before they are read, so that a role that is edited meanwhile is read again.
    team_stamps = _team_stamps(root)
    text, policy = settings.read_policy(Path(root))
    with suppress(OrgosError, OSError):  # without the cache the hook is only slower
        code_stamps = _code_stamps(_loaded_modules())
        clone.prepare(Path(root))
        write.replace(Path(root, CACHE), json.dumps([code_stamps, text, team_stamps, policy]))
    return policy


def _loaded_modules() -> list[str]:
    """The files of orgos that this process has loaded, which include all the code that made the policy."""
    files = [
        module.__file__ or "" for name, module in sys.modules.copy().items() if name.startswith("orgos.")
    ]
    return [file.removeprefix(_PACKAGE) for file in files]


def _code_stamps(modules: Iterable[str]) -> dict[str, str]:
    """The files are looked up in the running package, so another version's stamps do not match."""
    return {module: _stamp(_PACKAGE + module) for module in modules}


def _team_stamps(root: str) -> dict[str, str]:
    """Differs once a role is added, renamed or edited."""
    paths = (f"{folder}/{name}" for folder, _, names in os.walk(f"{root}/roles") for name in names)
    return {path: _stamp(path) for path in paths if os.path.exists(path)}


def _stamp(path: str) -> str:
    # An installer or an editor can keep a file's mtime, and cannot keep its ctime.
    status = os.stat(path)
    return f"{status.st_size} {status.st_ctime_ns}"
