"""The dashboard. Only this module can be imported without the `web` extra."""

WEBHOOK_SECRET = "GITHUB_WEBHOOK_SECRET"


def secrets(snap: object) -> list[str]:
    """The hook that names what no agent is given. The dashboard's own token is never in any environment."""
    return [WEBHOOK_SECRET]
