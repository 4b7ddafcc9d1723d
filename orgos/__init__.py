"""Run a company of AI agents from plain directories.

The public Python API is `Client` and `OrgosError`. Every submodule is private, and may change in any release.
"""

TYPE_CHECKING = False  # the gate's hook starts here, and cannot afford to import typing
if TYPE_CHECKING:
    from orgos._client import Client
    from orgos.files.errors import OrgosError

__all__ = ["Client", "OrgosError"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'orgos' has no attribute '{name}'")
    from orgos import _client

    return getattr(_client, name)
