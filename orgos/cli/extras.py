"""Optional dependencies, and the command that installs a missing one."""

import json
import shlex
import sys
from importlib.util import find_spec

from orgos.files.errors import OrgosError

MODULES = {
    "web": ("starlette", "uvicorn", "markdown_it", "pygments"),
    "mcp": ("mcp",),
    "semantic": ("fastembed",),
    "temporal": ("temporalio",),
}


def installed(extra: str) -> bool:
    return all(map(find_spec, MODULES[extra]))


def require(extra: str, what: str) -> None:
    """Raise unless the extra is installed. `what` needs it: "the dashboard"."""
    if not installed(extra):
        raise OrgosError(f"{what} needs the '{extra}' extra. Install it with: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Names the path or git URL that this copy came from, as orgos is on no package index."""
    from importlib.metadata import distribution

    package = distribution("orgos")
    pip = [sys.executable, "-m", "pip", "install"]
    if (package.read_text("INSTALLER") or "").strip() == "uv":
        pip = ["uv", "pip", "install", "--python", sys.executable]  # its environments have no pip
    return shlex.join([*pip, *_requirement(extra, package.read_text("direct_url.json") or "{}")])


def _requirement(extra: str, direct_url: str) -> list[str]:
    """`direct_url` is the installer's record of where the package came from (PEP 610)."""
    from urllib.parse import unquote, urlsplit

    origin = json.loads(direct_url)
    url = origin.get("url", "file:///PATH/TO/orgos")
    if vcs := origin.get("vcs_info"):
        return [f"orgos[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"]
    if not url.startswith("file:"):
        return [f"orgos[{extra}] @ {url}"]
    editable = ["-e"] if origin.get("dir_info", {}).get("editable") else []
    return [*editable, f"{unquote(urlsplit(url).path)}[{extra}]"]
