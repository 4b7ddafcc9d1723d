"""What is amiss with this machine's own set-up. Where all is well there is no finding."""

from collections.abc import Iterator

from orgos.core.state.snapshot import Snapshot
from orgos.features.doctor import macos
from orgos.features.doctor.findings import Finding
from orgos.files import git, proxies


def check_machine(snap: Snapshot) -> Iterator[Finding]:
    if too_old := git.why_too_old():
        yield Finding("git", "error", too_old)
    for fault in sorted(set(_proxy_faults())):
        yield Finding("proxy", "warning", f"{fault}. Until then chat and GitHub cannot be reached.")
    for warning in macos.warnings(snap):
        yield Finding("macos", "warning", warning)


def _proxy_faults() -> Iterator[str]:
    for scheme in ("https", "http"):
        try:
            proxies.for_scheme(scheme)
        except proxies.UnusableProxyError as error:
            yield str(error)
