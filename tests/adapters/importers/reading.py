"""Looking at what an import did."""

from orgos.adapters.agents import options
from orgos.adapters.agents.options import RoleKeys


def items(result, outcome):
    return {item["source"]: item for item in result["items"] if item["outcome"] == outcome}


def team(office):
    return {role["id"]: (role["department"], role["reports_to"]) for role in office.json("role", "list")}


def limits(office, role):
    """As the role's runs would be held to them."""
    with office.company.read() as snap:
        keys = snap.role_keys(RoleKeys)[role].need()
    return options.limits(keys, list(keys.mcp_servers))


def everything(office):
    return b"\n".join(office.tree().values()).decode()


def errors(office):
    return [p for p in office.json("check", code=None)["problems"] if p["severity"] == "error"]
