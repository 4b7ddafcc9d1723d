"""Deciding what an import writes, and accounting for it. A dry run stops here."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from orgos.adapters.importers import SHELF, linked, secrets, subagents
from orgos.adapters.importers.bundle import Bundle, File, Item, Job, Role, Skill, Task, identifier
from orgos.adapters.importers.headers import Page
from orgos.adapters.importers.present import SKILL_MARK, SKILLS, Present
from orgos.core.schedule import jobs
from orgos.features.knowledge.folders import MEMORY
from orgos.features.tasks.task_files import FOLDER as TASKS
from orgos.files import header, text
from orgos.files.errors import OrgosError

_ROOM = 12_000  # tokens that a boot keeps for all else, beside a long role
_HEADER_TEXT = 8000
_MARK = r"(?m)^imported_from: .*"
_TELLING = ("description", "tools", "disallowed_tools")
_LINKED = (
    "Imported packages keep their documents and licences here. Linked roles need this folder to exist.\n"
)


class Plan:
    """`files` are all new, in an order in which an import that was cut short can be run again."""

    def __init__(self, present: Present, bundles: Iterable[Bundle]) -> None:
        self.files: dict[str, str] = {}
        self.jobs: dict[str, dict[str, Any]] = {}
        self.items: list[Item] = []
        self.lines: list[dict[str, str]] = []  # for the AGENTS.md of each linked role
        for bundle in bundles:
            _Placing(self, present, bundle).place()


class _Placing:
    def __init__(self, plan: Plan, present: Present, bundle: Bundle) -> None:
        self.plan, self.present, self.bundle = plan, present, bundle
        self.shelf = f"{SHELF}/{bundle.origin}"
        self.skills = {s.id: present.skills.give(s.key, s.id, bundle.origin) for s in bundle.skills}
        self._recognise()
        self._name_roles()
        self.roles = {role.id: present.roles.given[role.key] for role in reversed(bundle.roles)}
        self.bosses = _acyclic({role.id: [role.boss] for role in bundle.roles})
        self.tasks = {t.id: present.tasks.give(t.key, t.id or "task", bundle.origin) for t in bundle.tasks}
        self.waits = _acyclic({t.id: list(t.depends_on) for t in bundle.tasks if t.part != "done"})

    def place(self) -> None:
        start = len(self.plan.items)
        for file in self.bundle.documents:
            self._copy("document", file, self.shelf)
        for skill in self.bundle.skills:
            self._skill(skill)
        for role in self.bundle.roles:
            self._role(role)
        for task in self.bundle.tasks:
            self._task(task)
        for job in self.bundle.jobs:
            self._job(job)
        # Settings are only read for the roles and jobs that they describe.
        used = any(i.outcome == "imported" and i.kind in ("role", "job") for i in self.plan.items[start:])
        for item in self.bundle.account:
            stale = item.outcome == "imported" and not used
            kept = item._replace(outcome="kept", reason="gives no new role or job.", notes=())
            self.plan.items.append(kept if stale else item)

    def _skip(self, kind: str, source: str, reason: str) -> None:
        """Not into the bundle's account: one bundle is planned more than once."""
        self.plan.items.append(Item(kind, source, "skipped", reason=reason))

    def _parts(self, role: Role, whole: Item) -> None:
        note = "read in place" if role.fields.get("linked") else f"in {whole.id}'s text"
        fate = "is there already" if whole.outcome == "kept" else "was skipped"
        for source in role.parts:
            item, new = Item("file", source, whole.outcome), whole.outcome == "imported"
            reason = f"belongs to {whole.id}, which {fate}."
            self.plan.items.append(item._replace(notes=(note,)) if new else item._replace(reason=reason))

    def _recognise(self) -> None:
        """Subagents have no package name, so the same file may come again by another path."""
        given, keys = self.present.roles.given, {role.key for role in self.bundle.roles}
        earlier = {name for key, name in given.items() if key and key not in keys}
        for role in self.bundle.roles if self.bundle.kind == subagents.KIND else ():
            alike = sorted(name for name in earlier if f"-{name}".endswith(f"-{role.id}"))
            if role.key not in given and (same := next((n for n in alike if self._is_copy(n, role)), "")):
                given[role.key] = same
                earlier.remove(same)

    def _is_copy(self, name: str, role: Role) -> bool:
        try:
            old = Page(text.read(self.present.root, self.present.paths.get(f"role {name}", "")))
        except OrgosError:
            return False
        new = Page(self._page(role.fields, role.body, role.key))
        return old.body.startswith(new.body) and all(old[key] == new[key] for key in _TELLING)

    def _name_roles(self) -> None:
        """Those whose own name is free come first, so that no longer name takes it."""
        names, origin = self.present.roles, self.bundle.origin
        for role in self.bundle.roles:
            if known := self.present.team.roles.get(names.given.get(role.key, "")):
                self.present.departments.given.setdefault(self.bundle.key(role.department), known.department)
            elif role.id and role.id not in names.taken:
                names.give(role.key, role.id)
        for role in self.bundle.roles:
            nearer = identifier(role.department) if self.bundle.kind == subagents.KIND else ""
            names.give(role.key, role.id or "agent", nearer, origin)

    def _role(self, role: Role) -> None:
        name, notes = self.present.roles.given[role.key], list(role.notes)
        department, names = identifier(role.department), self.present.departments
        department = department and names.give(
            self.bundle.key(role.department), department, self.bundle.origin
        )
        path = self.present.paths.get(f"role {name}") or f"roles/{department and f'{department}/'}{name}.md"
        fields = self._role_fields(role, name, notes)
        body = role.body or fields.get("description") or f"You are {fields.get('name') or name}."
        own = (file.text for file in (*self.bundle.documents, *role.memory) if file.name in role.reads)
        if (size := sum(map(text.tokens, (body, *own)))) > _ROOM / 3:
            fields["boot_tokens"] = _ROOM + round(size, -3)
        self._write(
            Item("role", role.source, "imported", name, path), self._page(fields, body, role.key), notes
        )
        self._parts(role, self.plan.items[-1])
        if fields.get("linked") and (name in self.present.linked or path in self.plan.files):
            agents = os.path.join(fields["workdir"], "AGENTS.md")
            self.plan.lines.append(
                {"role": name, "file": agents, "line": linked.line(self.present.root, name)}
            )
            if not (self.present.root / SHELF).exists():
                self.plan.files[f"{SHELF}/README.md"] = _LINKED
        for file in role.memory:
            if name in self.present.linked:
                self._skip("memory", file.source, f"{name} is linked. To copy it in, delete {path} first.")
            else:
                self._copy("memory", file, f"{MEMORY}/{name}")

    def _role_fields(self, role: Role, name: str, notes: list[str]) -> dict[str, Any]:
        fields, boss = dict(role.fields), ""
        notes += [f"the name {role.id} was taken"] if name != role.id else []
        if self.present.team.find(fields.get("name", "")) not in (None, name):  # two would answer to it
            fields |= {"name": "", "title": fields.get("title") or fields["name"]}
        if role.boss and not (boss := self._person(role.boss) if self.bosses[role.id] else ""):
            notes.append(f"reports to nobody: {role.boss} is not here, or reports to it")
        runner, fits = self.present.runner(role.cli)
        if fields.get("model") == "inherit" or not fits:
            if fields.get("model") not in ("", "inherit"):
                notes.append(f"its model {fields['model']} is for {role.cli}, and is left out")
            fields["model"] = ""
        if missing := [skill for skill in role.skills if skill not in self.skills]:
            notes.append(f"the source does not hold its skills {', '.join(missing)}")
        reads = [f"{self.shelf}/{file.name}" for file in self.bundle.documents if file.name in role.reads]
        reads += [f"{MEMORY}/{name}/{file.name}" for file in role.memory if file.name in role.reads]
        skills = [self.skills.get(skill, skill) for skill in role.skills if skill]
        return fields | {"reports_to": boss, "runner": runner, "skills": skills, "reads": reads}

    def _person(self, name: str) -> str:
        """The role that a source's name means. A package never refers to the company's own roles."""
        if name in self.roles or self.bundle.roles:
            return self.roles.get(name, "")
        earlier = (role for key, role in self.present.roles.given.items() if key.endswith(f":agent/{name}"))
        return next(earlier, "") or self.present.team.find(name) or ""

    def _skill(self, skill: Skill) -> None:
        name = self.present.skills.given[skill.key]
        if not os.path.lexists(self.present.root / (mark := f"{SKILLS}/{name}/{SKILL_MARK}")):
            self.plan.files[mark] = f"{skill.key}\n"
        main, *others = skill.files
        item = Item("skill", main.source, "imported", name, f"{SKILLS}/{name}/{main.name}")
        self._write(
            item, self._clean(main.text), [f"the name {skill.id} was taken"] if name != skill.id else []
        )
        for file in others:
            self._copy("file", file, f"{SKILLS}/{name}")

    def _task(self, task: Task) -> None:
        name, notes, states = self.present.tasks.given[task.key], list(task.notes), self.present.states
        known = {other: self.tasks.get(other) or other for other in task.depends_on}
        here = [o for o in self.waits.get(task.id, known) if known[o].casefold() in self.present.tasks.taken]
        if lost := [other for other in task.depends_on if other not in here]:
            notes.append(f"does not wait for {', '.join(lost)}: not here, or in a circle")
        notes += [f"the id {task.id} was taken"] if name != task.id else []
        status = states.get(task.part) or states["done" if task.part == "cancelled" else ""]
        fields = {"title": "", "status": status, "assignee": self._person(task.assignee) or task.assignee}
        waits = {"depends_on": [known[other] for other in here], "waited_for": lost}
        path = self.present.paths.get(f"task {name}", f"{TASKS}/{name}.md")
        page = self._page(fields | waits | task.fields, task.body, task.key)
        self._write(Item("task", task.source, "imported", name, path), page, notes)

    def _job(self, job: Job) -> None:
        role, names = self._person(job.role), self.present.jobs
        if job.key in names.given and names.given[job.key] not in self.plan.jobs:
            item = Item("job", job.source, "kept", names.given[job.key], jobs.PATH, "was imported before.")
            return self.plan.items.append(item)
        if not role or job.key in names.given:
            reason = "has the id of another job." if role else f"its agent {job.role} was not imported."
            return self._skip("job", job.source, reason)
        name = names.give(job.key, job.id or "job", self.bundle.origin)
        prompt = self._clean(job.fields.get("prompt", ""))
        self.plan.jobs[name] = {
            "paused": True,
            "role": role,
            **job.fields,
            "prompt": prompt,
            "imported_from": job.key,
        }
        notes = (*job.notes, *(["a secret was removed"] if prompt != job.fields.get("prompt", "") else []))
        notes += ("it was switched off there too",) if job.stop and not job.running else ()
        return self.plan.items.append(Item("job", job.source, "imported", name, jobs.PATH, notes=notes))

    def _page(self, fields: Mapping[str, Any], body: str, key: str) -> str:
        """Cleaned value by value, so that taking a secret out cannot break the header."""
        clean = {
            name: self._clean(value) if isinstance(value, str) else value for name, value in fields.items()
        }
        for name, value in clean.items():
            if isinstance(value, str) and len(value) > _HEADER_TEXT:
                clean[name], body = "", f"{body}\n\n## {name.capitalize()}\n\n{value}"
        budget = clean.pop("budget", None)
        page = header.render(clean | {"imported_from": key}, self._clean(body))
        return (
            page.replace("\nimported_from: ", f"\nbudget: {budget}\nimported_from: ", 1) if budget else page
        )

    def _clean(self, content: str) -> str:
        return secrets.scrubbed(content, self.bundle.secrets) if len(content) > 7 else content

    def _copy(self, kind: str, file: File, folder: str) -> None:
        self._write(
            Item(kind, file.source, "imported", path=f"{folder}/{file.name}"), self._clean(file.text), []
        )

    def _write(self, item: Item, content: str, notes: list[str]) -> None:
        if item.path in self.plan.files:
            item = item._replace(outcome="skipped", reason=f"another file goes to {item.path}.", path="")
        elif os.path.lexists(self.present.root / item.path):
            item = item._replace(outcome="kept", reason=self._difference(item.path, content))
        elif fault := _unreadable(item, content):
            item = item._replace(outcome="skipped", reason=fault, path="")
        else:
            self.plan.files[item.path] = content
            item = item._replace(
                notes=(*notes, *(["a secret was removed"] if secrets.REMOVED in content else []))
            )
        self.plan.items.append(item)

    def _difference(self, path: str, content: str) -> str:
        with suppress(OrgosError):
            there = text.read(self.present.root, path, 16 * text.MIB)
            if re.sub(_MARK, "", there) == re.sub(_MARK, "", content):
                return "was imported before."
        return "is there already, differs from the source, and is not overwritten."


def _unreadable(item: Item, content: str) -> str:
    if item.kind not in ("role", "task"):
        return ""
    try:
        header.split(content, item.path)
    except OrgosError as error:
        return error.problem.message
    return (
        "is over the limit of 1 MiB. Shorten it." if len(content.encode(errors="replace")) > text.MIB else ""
    )


def _acyclic(graph: dict[str, list[str]]) -> dict[str, list[str]]:
    """The graph without one edge of each circle."""
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            needed, needing = error.args[1][:2]
            graph[needing] = [name for name in graph[needing] if name != needed]
        else:
            return graph
