"""Finding the place in the company of each thing in a bundle."""

import os
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from orgos.adapters.importers import IMPORTS_FOLDER, linked, rendering
from orgos.adapters.importers.bundle import Bundle, File, Header, Item, ItemKind, Job, Role, Skill, Task
from orgos.adapters.importers.existing import SKILL_KEY_FILE, SKILLS_FOLDER, Existing
from orgos.adapters.importers.naming import Naming
from orgos.adapters.importers.plan import IMPORTED_BEFORE, SECRET_REMOVED, Link, Plan
from orgos.adapters.importers.schedules_file import NewJob
from orgos.core.schedule import jobs
from orgos.features.knowledge.folders import MEMORY
from orgos.features.tasks import task_files
from orgos.files import text

_BOOT_TOKENS_BESIDE_ROLE = 12_000  # what a boot keeps for all else
_LONG_ROLE_TOKENS = 4000
_IMPORTS_README = (
    "Imported packages keep their documents and licences here. Linked roles need this folder to exist.\n"
)


def make_plan(existing: Existing, bundles: Iterable[Bundle]) -> Plan:
    plan = Plan(existing.root)
    for bundle in bundles:
        _Placer(plan, existing, bundle).place_all()
    return plan


class _Placer:
    def __init__(self, plan: Plan, existing: Existing, bundle: Bundle) -> None:
        self.plan = plan
        self.existing = existing
        self.bundle = bundle
        self.names = Naming(existing, bundle)
        self.documents_folder = f"{IMPORTS_FOLDER}/{bundle.origin}"
        # By role, its manager in a list, which is empty where that would close a circle.
        self.managers = _without_circles({role.id: [role.reports_to] for role in bundle.roles})
        self.dependencies = _without_circles(
            {task.id: list(task.depends_on) for task in bundle.tasks if task.state != "done"}
        )

    def place_all(self) -> None:
        first_item = len(self.plan.account)
        # Each comes after what it refers to.
        for file in self.bundle.documents:
            self._copy("document", file, self.documents_folder)
        for skill in self.bundle.skills:
            self._place_skill(skill)
        for role in self.bundle.roles:
            self._place_role(role)
        for task in self.bundle.tasks:
            self._place_task(task)
        for job in self.bundle.jobs:
            self._place_job(job)
        self._account_for_the_rest(placed=self.plan.account[first_item:])

    def _account_for_the_rest(self, placed: list[Item]) -> None:
        # Settings are only read for the roles and jobs that they describe.
        settings_were_used = any(
            item.outcome == "imported" and item.kind in ("role", "job") for item in placed
        )
        for item in self.bundle.account:
            if item.outcome == "imported" and not settings_were_used:
                self.plan.account.append(
                    item._replace(outcome="kept", reason="gives no new role or job.", notes=())
                )
            else:
                self.plan.account.append(item)

    def _copy(self, kind: ItemKind, file: File, folder: str) -> None:
        item = Item(kind=kind, source=file.source, outcome="imported", path=f"{folder}/{file.name}")
        self.plan.add_file(item, rendering.without_secrets(file.text, self.bundle))

    def _place_skill(self, skill: Skill) -> None:
        name = self.existing.skills.by_key[skill.key]
        folder = f"{SKILLS_FOLDER}/{name}"
        if not os.path.lexists(self.existing.root / folder / SKILL_KEY_FILE):
            self.plan.files[f"{folder}/{SKILL_KEY_FILE}"] = f"{skill.key}\n"
        main, *others = skill.files
        item = Item(
            kind="skill", source=main.source, outcome="imported", id=name, path=f"{folder}/{main.name}"
        )
        notes = [f"the name {skill.id} was taken"] if name != skill.id else []
        self.plan.add_file(item, rendering.without_secrets(main.text, self.bundle), notes)
        for file in others:
            self._copy("file", file, folder)

    def _place_role(self, role: Role) -> None:
        name = self.existing.roles.by_key[role.key]
        folder = Path("roles", self.names.department(role))
        path = self.existing.role_paths.get(name) or f"{folder}/{name}.md"
        header, notes = self._role_header(role, name)
        called = header.get("name") or name
        body = role.body or str(header.get("description") or f"You are {called}.")
        tokens = self._tokens_at_boot(role, body)
        if tokens > _LONG_ROLE_TOKENS:
            header["boot_tokens"] = _BOOT_TOKENS_BESIDE_ROLE + round(tokens, ndigits=-3)
        item = Item(kind="role", source=role.source, outcome="imported", id=name, path=path)
        item = self.plan.add_file(item, rendering.render(header, body, role.key, self.bundle), notes)
        self._account_for_other_sources(role, item)
        if header.get("linked") and (name in self.existing.linked_roles or path in self.plan.files):
            self._link(name, workspace=str(header["workdir"]))
        self._place_memory(role, name, path)

    def _role_header(self, role: Role, name: str) -> tuple[Header, list[str]]:
        """Its header under the company's names, and notes on what was changed."""
        header = dict(role.header)
        notes = list(role.notes)
        if name != role.id:
            notes.append(f"the name {role.id} was taken")
        if self.existing.team.find(str(header.get("name", ""))) not in (None, name):
            # Two roles would answer to that name, so it becomes a title.
            header |= {"name": "", "title": header.get("title") or header["name"]}

        has_manager = role.reports_to and self.managers[role.id]
        header["reports_to"] = self.names.find_role(role.reports_to) if has_manager else ""
        if role.reports_to and not header["reports_to"]:
            notes.append(f"reports to nobody: {role.reports_to} is not here, or reports to it")

        runner = self.existing.choose_runner(role.runner_kind)
        header["runner"] = runner.name
        if header.get("model") == "inherit":
            header["model"] = ""
        elif header.get("model") and not runner.knows_model:
            notes.append(f"its model {header['model']} is for {role.runner_kind}, and is left out")
            header["model"] = ""

        if missing := [skill for skill in role.skills if skill not in self.names.skills]:
            notes.append(f"the source does not hold its skills {', '.join(missing)}")
        header["skills"] = [self.names.skills.get(skill, skill) for skill in role.skills if skill]
        header["reads"] = self._read_paths(role, name)
        return header, notes

    def _read_paths(self, role: Role, name: str) -> list[str]:
        documents = [file.name for file in self.bundle.documents if file.name in role.reads]
        memory = [file.name for file in role.memory if file.name in role.reads]
        return [
            *(f"{self.documents_folder}/{document}" for document in documents),
            *(f"{MEMORY}/{name}/{note}" for note in memory),
        ]

    def _tokens_at_boot(self, role: Role, body: str) -> int:
        read_texts = (file.text for file in (*self.bundle.documents, *role.memory) if file.name in role.reads)
        return sum(map(text.tokens, (body, *read_texts)))

    def _account_for_other_sources(self, role: Role, role_item: Item) -> None:
        for source in role.other_sources:
            item = Item(kind="file", source=source, outcome=role_item.outcome)
            if role_item.outcome == "imported":
                note = "read in place" if role.header.get("linked") else f"in {role_item.id}'s text"
                self.plan.account.append(item._replace(notes=(note,)))
            else:
                fate = "is there already" if role_item.outcome == "kept" else "was skipped"
                self.plan.account.append(item._replace(reason=f"belongs to {role_item.id}, which {fate}."))

    def _link(self, name: str, workspace: str) -> None:
        line = linked.boot_line(self.existing.root, name)
        self.plan.links.append(Link(role=name, file=str(Path(workspace, "AGENTS.md")), line=line))
        # The feature applies only where this folder exists, and git keeps no empty folder.
        if not (self.existing.root / IMPORTS_FOLDER).exists():
            self.plan.files[f"{IMPORTS_FOLDER}/README.md"] = _IMPORTS_README

    def _place_memory(self, role: Role, name: str, role_path: str) -> None:
        for file in role.memory:
            if name in self.existing.linked_roles:
                reason = f"{name} is linked. To copy it in, delete {role_path} first."
                self.plan.skip("memory", file.source, reason)
            else:
                self._copy("memory", file, f"{MEMORY}/{name}")

    def _place_task(self, task: Task) -> None:
        name = self.existing.tasks.by_key[task.key]
        kept = self._kept_dependencies(task)
        lost = [other for other in task.depends_on if other not in kept]
        notes = list(task.notes)
        if lost:
            notes.append(f"does not wait for {', '.join(lost)}: not here, or in a circle")
        if name != task.id:
            notes.append(f"the id {task.id} was taken")
        header: Header = {
            "title": "",  # so that the task's own comes first
            "status": self.existing.task_status(task.state),
            "assignee": self.names.find_role(task.assignee) or task.assignee,
            "depends_on": [self._task_name(other) for other in kept],
            "waited_for": lost,
            **task.header,
        }
        path = self.existing.task_paths.get(name, f"{task_files.FOLDER}/{name}.md")
        item = Item(kind="task", source=task.source, outcome="imported", id=name, path=path)
        self.plan.add_file(item, rendering.render(header, task.body, task.key, self.bundle), notes)

    def _kept_dependencies(self, task: Task) -> list[str]:
        """Those that close no circle, and that the company will have. They keep the source's ids."""
        # A task that is done is not among `dependencies`, since it closes no circle.
        wanted = self.dependencies.get(task.id, dict.fromkeys(task.depends_on))
        return [other for other in wanted if self._task_name(other).casefold() in self.existing.tasks.taken]

    def _task_name(self, source_id: str) -> str:
        return self.names.tasks.get(source_id) or source_id

    def _place_job(self, job: Job) -> None:
        earlier_name = self.existing.jobs.by_key.get(job.key)
        role = self.names.find_role(job.role)
        if earlier_name is not None and earlier_name not in self.plan.jobs:
            item = Item(kind="job", source=job.source, outcome="kept", id=earlier_name, path=jobs.PATH)
            self.plan.account.append(item._replace(reason=IMPORTED_BEFORE))
        elif not role:
            self.plan.skip("job", job.source, f"its agent {job.role} was not imported.")
        elif earlier_name is not None:
            self.plan.skip("job", job.source, "has the id of another job.")
        else:
            self._add_job(job, role)

    def _add_job(self, job: Job, role: str) -> None:
        name = self.existing.jobs.assign(job.key, job.id or "job", self.bundle.origin)
        prompt = rendering.without_secrets(job.prompt, self.bundle)
        self.plan.jobs[name] = NewJob(
            paused=True,  # or it would run both here and at its source
            role=role,
            cron=job.timing.cron,
            timezone=job.timing.timezone,
            do=job.do,
            prompt=prompt,
            timeout=job.timeout,
            imported_from=job.key,
        )
        notes = list(job.notes)
        if prompt != job.prompt:
            notes.append(SECRET_REMOVED)
        if job.how_to_stop and not job.runs_at_source:
            notes.append("it was switched off there too")
        item = Item(kind="job", source=job.source, outcome="imported", id=name, path=jobs.PATH)
        self.plan.account.append(item._replace(notes=tuple(notes)))


def _without_circles(graph: dict[str, list[str]]) -> dict[str, list[str]]:
    """The graph, less one edge of each circle."""
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = error.args[1]  # in which each name is needed by the next
            needed, needing = circle[:2]
            graph[needing] = [name for name in graph[needing] if name != needed]
        else:
            return graph
