"""A rename or a retirement, as JSON and in words."""

from typing import TypedDict

from orgos.features.team.plan import Plan


class MoveJson(TypedDict):
    path: str
    to: str


class KeyJson(TypedDict):
    path: str
    line: int
    key: str
    old: str
    new: str


class PlanJson(TypedDict):
    id: str
    to: str
    dry_run: bool
    moved: list[MoveJson]
    keys: list[KeyJson]
    signals: list[str]
    notes: list[str]


def as_json(plan: Plan, *, dry_run: bool) -> PlanJson:
    return PlanJson(
        id=plan.change.role,
        to=plan.change.to,
        dry_run=dry_run,
        moved=[MoveJson(path=move.source, to=move.target) for move in plan.moves],
        keys=[
            KeyJson(path=key.path, line=key.line, key=key.key, old=key.old, new=key.new) for key in plan.keys
        ],
        signals=[forward.signal for forward in plan.forwards],
        notes=list(plan.notes),
    )


def describe(plan: Plan, *, dry_run: bool) -> str:
    change = plan.change
    if plan.is_empty:
        state = f"was retired, and {change.to} took over" if change.retires else f"is {change.to} already"
        return f"{change.role} {state}. Nothing is left to change."
    if change.retires:
        verb = "Would retire" if dry_run else "Retired"
        lines = [
            f"{verb} {change.role}. Its work goes to {change.to}, and its file and memory stay searchable."
        ]
    else:
        verb = "Would rename" if dry_run else "Renamed"
        lines = [f"{verb} {change.role} to {change.to}. It keeps its past, and {change.role} as an alias."]
    lines += [f"  {move.source} → {move.target}" for move in plan.moves]
    lines += [f"  {key.path}:{key.line}: {key.key}: {key.old} → {key.new}" for key in plan.keys]
    lines += [f"  signal {forward.signal}: {change.role} → {change.to}" for forward in plan.forwards]
    lines += plan.notes
    if dry_run:
        lines.append("Nothing was changed.")
    return "\n".join(lines)
