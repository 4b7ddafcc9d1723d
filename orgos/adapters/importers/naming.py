"""The names that a bundle's roles, skills and tasks get in the company."""

from orgos.adapters.importers import rendering, subagents
from orgos.adapters.importers.bundle import Bundle, Role, identifier
from orgos.adapters.importers.existing import Existing
from orgos.adapters.importers.headers import Page
from orgos.files import text
from orgos.files.errors import OrgosError

_KEYS_OF_A_COPY = ("description", "tools", "disallowed_tools")


class Naming:
    """Names everything at once, so that one thing can refer to another that is placed after it.

    `roles`, `skills` and `tasks` give each one's name here by its id in the source.
    """

    def __init__(self, existing: Existing, bundle: Bundle) -> None:
        self._existing = existing
        self._bundle = bundle
        self.skills = {
            skill.id: existing.skills.assign(skill.key, skill.id, bundle.origin) for skill in bundle.skills
        }
        if bundle.kind == subagents.KIND:
            self._recognise_moved_subagents()
        self._name_roles()
        # Reversed, so that the first of two roles with one id is the one that it means.
        self.roles = {role.id: existing.roles.by_key[role.key] for role in reversed(bundle.roles)}
        self.tasks = {
            task.id: existing.tasks.assign(task.key, task.id or "task", bundle.origin)
            for task in bundle.tasks
        }

    def find_role(self, name: str) -> str:
        """The role that a source's name means, or "". A source that brings roles can mean only those."""
        if self._bundle.roles:
            return self.roles.get(name, "")
        for key, role in self._existing.roles.by_key.items():
            if key.endswith(f":agent/{name}"):  # of an OpenClaw team that was imported before
                return role
        return self._existing.team.find(name) or ""

    def department(self, role: Role) -> str:
        wanted = identifier(role.department)
        if not wanted:
            return ""
        return self._existing.departments.assign(
            self._bundle.key(role.department), wanted, self._bundle.origin
        )

    def _recognise_moved_subagents(self) -> None:
        """Subagents have no package name, so the same file may come again by another path."""
        names = self._existing.roles.by_key
        own_keys = {role.key for role in self._bundle.roles}
        imported_before = {name for key, name in names.items() if key and key not in own_keys}
        for role in self._bundle.roles:
            if role.key in names:
                continue
            # The earlier import may have put a prefix before its id.
            alike = sorted(name for name in imported_before if f"-{name}".endswith(f"-{role.id}"))
            if copy := next((name for name in alike if self._is_copy(name, role)), None):
                names[role.key] = copy
                imported_before.remove(copy)

    def _is_copy(self, name: str, role: Role) -> bool:
        try:
            old = Page(text.read(self._existing.root, self._existing.role_paths.get(name, "")))
        except OrgosError:
            return False
        new = Page(rendering.render(role.header, role.body, role.key, self._bundle))
        return old.body.startswith(new.body) and all(old[key] == new[key] for key in _KEYS_OF_A_COPY)

    def _name_roles(self) -> None:
        names = self._existing.roles
        # Those whose own name is free come first, so that no prefixed name takes it.
        for role in self._bundle.roles:
            if imported := self._existing.team.roles.get(names.by_key.get(role.key, "")):
                # Its new colleagues join the department that it is in now.
                department_key = self._bundle.key(role.department)
                self._existing.departments.by_key.setdefault(department_key, imported.department)
            elif role.id and role.id not in names.taken:
                names.assign(role.key, role.id)
        for role in self._bundle.roles:
            category = identifier(role.department) if self._bundle.kind == subagents.KIND else ""
            names.assign(role.key, role.id or "agent", category, self._bundle.origin)
