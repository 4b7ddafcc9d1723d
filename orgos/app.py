"""The one table that wires features into the core. Nothing it names is imported until it is needed."""

import os
from importlib import import_module
from pathlib import Path

from orgos.core import clone
from orgos.core.company import Company
from orgos.core.hooks import Hook

HOOKS = [
    Hook("do brief", "orgos.core.brief:job"),
    Hook("do evening-report", "orgos.core.evening:job"),
    Hook("do state", "orgos.core.board:job"),
    Hook("runner command", "orgos.core.launch:run_command"),
    Hook("dashboard", "orgos.cli.web:serve"),
    Hook("secrets", "orgos.web:secrets"),
]
for _package in sorted(Path(__file__).parent.glob("[fa][ed][a]*/*/__init__.py")):
    _name = f"orgos.{_package.parent.parent.name}.{_package.parent.name}"
    HOOKS += getattr(import_module(_name), "HOOKS", ())


def open_company(root: str | os.PathLike[str] | None = None) -> Company:
    """The company at `root`, else at ORGOS_ROOT, else the nearest one above the current folder."""
    return Company(clone.find_root(root), HOOKS)
