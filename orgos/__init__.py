"""Run a company of AI agents from plain directories.

The public Python API is `Client` and `OrgosError`. Every submodule is private, and may change in any release.
"""

TYPE_CHECKING = False  # the gate's hook starts here, and cannot afford to import typing
if TYPE_CHECKING:
    from orgos._client import Client
    from orgos.files.errors import OrgosError

__all__ = ["Client", "OrgosError"]
# It needs file locks, process groups and signals that Windows lacks.
_NOT_ON_WINDOWS = (
    "orgos runs on Linux and macOS. On Windows, install it inside WSL: run `wsl --install` first."
)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'orgos' has no attribute '{name}'")
    import sys

    if sys.platform == "win32":
        raise ImportError(_NOT_ON_WINDOWS)
    from orgos import _client

    return getattr(_client, name)
