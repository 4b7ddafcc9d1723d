"""An Agent Companies package, with Paperclip's `.paperclip.yaml`."""

import re
from pathlib import Path
from posixpath import basename, dirname, normpath

from orgos.adapters.importers import secrets, timings, tools
from orgos.adapters.importers.bundle import (
    Bundle,
    File,
    Header,
    Job,
    Role,
    Task,
    TaskState,
    identifier,
    not_carried_over,
)
from orgos.adapters.importers.folder import Folder
from orgos.adapters.importers.foreign import Object, as_list, as_names, as_object, as_objects, as_text
from orgos.adapters.importers.headers import Page
from orgos.adapters.importers.timings import Timing
from orgos.core.state.priorities import PRIORITIES
from orgos.files import syntax
from orgos.files.errors import OrgosError

KIND = "agent-companies"
_COMPANY = "COMPANY.md"
_SETTINGS = ".paperclip.yaml"
TOP_FILES = (_COMPANY, _SETTINGS)
_STATES: dict[str, TaskState] = {
    "done": "done",
    "cancelled": "cancelled",
    "in_progress": "in_progress",
    "in_review": "in_progress",
}
_RUNNER_KINDS = {"claude_local": "claude", "codex_local": "codex", "openclaw_gateway": "openclaw"}
_CENTS_A_DOLLAR = 100


def is_package(path: Path) -> bool:
    return any((path / name).is_file() for name in TOP_FILES) or any(path.glob("agents/*/AGENTS.md"))


def read(path: Path) -> Bundle:
    return _Reader(path).read()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.bundle = Bundle(KIND, origin=path.name)
        self.folder = Folder(path, self.bundle)
        self.company = self._take_company()
        self.settings = self._take_settings()
        self.teams: dict[str, Page] = {}  # by path

    def read(self) -> Bundle:
        """A file goes to the first step that takes it, so the narrower patterns come first."""
        folder = self.folder
        folder.take_licences()
        folder.take_skills(r".+/SKILL\.md")
        team_files = folder.take_documents(folder.matching(r".+/TEAM\.md"))
        self.teams = {file.name: Page(file.text) for file in team_files}
        for path in folder.matching(r"(.+/)?agents/.+/AGENTS\.md"):
            if (content := folder.take_text(path, "role")) is not None:
                self._add_role(path, Page(content))
        for path in folder.matching(r".+/TASK\.md"):
            if (content := folder.take_text(path, "task")) is not None:
                self._add_task_or_routine(path, Page(content))
        folder.take_documents(folder.matching(r".*\.md"))
        self._skip_routines_without_task()
        folder.skip_the_rest("is not part of the Agent Companies format.")
        return self.bundle

    def _take_company(self) -> Page:
        documents = self.folder.take_documents([_COMPANY])
        page = Page(documents[0].text if documents else "")
        bundle = self.bundle
        bundle.origin = identifier(as_text(page["slug"]) or as_text(page["name"])) or bundle.origin
        bundle.title = as_text(page["name"])
        bundle.about = as_text(page["description"])
        bundle.goals = list(filter(None, map(as_text, as_list(page["goals"]))))
        for included in as_names(page["includes"]):
            if "://" in included or normpath(included).startswith(("..", "/")):
                bundle.skip("include", included, "is outside the package. Fetch it, and import it by itself.")
        return page

    def _take_settings(self) -> Object:
        content = self.folder.take_text(_SETTINGS, "settings")
        if content is None:
            return {}
        try:
            settings = as_object(syntax.parse(content, _SETTINGS, aliases=True).plain())
        except OrgosError as error:
            self.bundle.skip("settings", f"{_SETTINGS}:{error.problem.line}", error.problem.message)
            return {}
        self.bundle.secrets.update(secrets.held_in(settings))
        self.bundle.account_for_settings(
            _SETTINGS, "only models, timeouts, budgets and schedules are read from it"
        )
        return settings

    def _add_role(self, path: str, page: Page) -> None:
        slug = _slug(path)
        agent_folder = dirname(path)
        agent = as_object(self.settings, "agents", basename(agent_folder))
        texts = self.folder.take_files([f"{agent_folder}/SOUL.md", f"{agent_folder}/TOOLS.md"])
        # Its other Markdown is its memory, less any task, or any agent further down.
        beside = self.folder.matching(rf"{re.escape(agent_folder)}/(?!.*/AGENTS\.md|.*TASK\.md).*\.md")
        memory = self.folder.take_files(beside, below=f"{agent_folder}/")
        teams = self._teams_of(slug)
        limits = tools.page_limits(page)
        adapter = as_text(as_object(agent, "adapter").get("type"))
        role = Role(
            key=self.bundle.key(path),
            source=path,
            id=slug,
            body="\n\n".join(filter(None, [page.body, *(file.text.strip() for file in texts)])),
            header=self._role_header(page, agent) | limits.header(),
            department=_slug(teams[0]) if teams else "",
            reports_to=self._manager_of(slug, page, teams),
            skills=tuple(map(_slug, as_names(page["skills"]))),
            reads=(_COMPANY, *teams),
            memory=tuple(memory),
            runner_kind=_RUNNER_KINDS.get(adapter, adapter),
            notes=(*limits.notes, *_role_notes(agent, teams)),
            other_sources=tuple(file.source for file in texts),
        )
        self.bundle.roles.append(role)
        self._add_heartbeat(slug, as_object(agent, "runtime", "heartbeat"), memory)

    def _role_header(self, page: Page, agent: Object) -> Header:
        config = as_object(agent, "adapter", "config")
        authors = as_list(page["authors"] or self.company["authors"])
        cents = _whole_number(agent.get("budgetMonthlyCents"))
        seconds = _whole_number(config.get("timeoutSec"))
        return {
            "name": as_text(page["name"]),
            "title": as_text(page["title"]),
            "description": as_text(page["description"]),
            "model": as_text(config.get("model")),
            "timeout": f"{seconds}s" if seconds else None,
            "budget": {"month": {"usd": cents / _CENTS_A_DOLLAR}} if cents else None,
            "license": as_text(page["license"] or self.company["license"]),
            "author": ", ".join(as_text(as_object(author).get("name") or author) for author in authors),
        }

    def _teams_of(self, slug: str) -> list[str]:
        """Their paths. The team that it leads comes first, but one who leads several stands above them."""
        led = [path for path, team in self.teams.items() if _manager(team) == slug]
        member_of = [path for path, team in self.teams.items() if slug in _members(team)]
        return list(dict.fromkeys(led + member_of)) if len(led) == 1 else member_of

    def _manager_of(self, slug: str, page: Page, teams: list[str]) -> str:
        if page["reportsTo"] is not None:
            return _slug(as_text(page["reportsTo"]))
        managers = (_manager(self.teams[team]) for team in teams)
        return next((manager for manager in managers if manager != slug), "")

    def _add_heartbeat(self, slug: str, heartbeat: Object, memory: list[File]) -> None:
        seconds = _whole_number(heartbeat.get("intervalSec"))
        if not seconds:
            return
        source = f"{_SETTINGS}: agents.{slug}.runtime.heartbeat"
        try:
            timing = timings.from_interval(seconds)
        except ValueError as error:
            self.bundle.skip("job", source, str(error))
            return
        has_checklist = any(file.name == "HEARTBEAT.md" for file in memory)
        job = Job(
            key=self.bundle.key(f"heartbeat/{slug}"),
            source=source,
            id=f"{slug}-heartbeat",
            role=slug,
            timing=timing,
            do="heartbeat" if has_checklist else "",
        )
        self.bundle.jobs.append(job)

    def _add_task_or_routine(self, path: str, page: Page) -> None:
        routine = as_object(self.settings, "routines", _folder_name(path))
        recurs = routine or page["recurring"] == "true" or as_object(page["schedule"], "recurrence")
        jobs = self._routine_jobs(path, page, routine) if recurs else []
        if jobs:
            self.bundle.jobs += jobs
        else:
            # A routine that cannot be a job is a task too, so that its text is kept.
            self.bundle.tasks.append(self._task(path, page))

    def _routine_jobs(self, path: str, page: Page, routine: Object) -> list[Job]:
        """One for each of its triggers. Those that cannot be a job are accounted for."""
        assignee = _slug(as_text(page["assignee"]))
        jobs = []
        # With no trigger, the task's own `schedule` may give the timing.
        triggers = as_objects(routine.get("triggers")) or [{}]
        for number, trigger in enumerate(triggers, start=1):
            if not assignee:
                self.bundle.skip("job", path, "recurs, but has no assignee to run it.")
                continue
            try:
                timing = _timing(trigger, schedule=as_object(page["schedule"]))
            except ValueError as error:
                self.bundle.skip("job", path, str(error))
                continue
            key = self.bundle.key(f"{path}#{number}")
            prompt = f"{_task_title(path, page)}\n\n{page.body}".strip()
            jobs.append(
                Job(key=key, source=path, id=_slug(path), role=assignee, timing=timing, prompt=prompt)
            )
        return jobs

    def _task(self, path: str, page: Page) -> Task:
        task = as_object(self.settings, "tasks", _folder_name(path))
        priority = as_text(page["priority"] or task.get("priority")).casefold().replace("urgent", "critical")
        comments = [as_text(comment.get("body")) for comment in as_objects(task.get("comments"))]
        blockers = (name for value in page.every("dependsOn", "blockedBy") for name in as_names(value))
        return Task(
            key=self.bundle.key(path),
            source=path,
            id=_slug(path),
            body="\n\n## Comment\n\n".join([page.body, *comments]),
            header={
                "title": _task_title(path, page),
                "priority": priority if priority in PRIORITIES else "",
                "project": as_text(page["project"]),
                "description": as_text(page["description"]),
                "labels": as_names(page["labels"]),
            },
            state=_STATES.get(as_text(page["status"] or task.get("status")), ""),
            assignee=_slug(as_text(page["assignee"])),
            depends_on=tuple(map(_slug, blockers)),
        )

    def _skip_routines_without_task(self) -> None:
        described = {_folder_name(path) for path in self.folder.all_files if path.endswith("/TASK.md")}
        for name in sorted(as_object(self.settings, "routines").keys() - described):
            self.bundle.skip("job", f"{_SETTINGS}: routines.{name}", "has no TASK.md that says what to do.")


def _manager(team: Page) -> str:
    return _slug(as_text(team["manager"]))


def _members(team: Page) -> list[str]:
    return [_slug(included) for included in as_names(team["includes"]) if "skills/" not in included]


def _role_notes(agent: Object, teams: list[str]) -> list[str]:
    unread = [key for key in as_object(agent, "adapter", "config") if key not in ("model", "timeoutSec")]
    unread += [key for key in ("permissions", "permissionGrants") if key in agent]
    notes = not_carried_over(unread)
    if variables := as_object(agent, "inputs", "env"):
        notes.append(f"it expects in its environment: {', '.join(variables)}")
    if other_teams := [_slug(team) for team in teams[1:]]:
        notes.append(f"also in {', '.join(other_teams)}; a role has one department")
    return notes


def _task_title(path: str, page: Page) -> str:
    return as_text(page["name"] or page["title"]) or _slug(path)


def _timing(trigger: Object, schedule: Object) -> Timing:
    if expression := as_text(trigger.get("cronExpression")):
        return timings.from_cron(expression, as_text(trigger.get("timezone")))
    if trigger or not schedule:
        raise ValueError("recurs, but not by a schedule.")
    return timings.from_recurrence(schedule)


def _folder_name(path: str) -> str:
    """The name under which the settings know the thing that this file describes."""
    return basename(dirname(path))


def _slug(reference: str) -> str:
    """From a short name, or the path of a folder or of the file in it."""
    folder = re.sub(r"/[A-Z]+\.md$|/$", "", reference.replace("\\", "/"))
    return identifier(basename(folder))


def _whole_number(value: object) -> int:
    """0 where it is none."""
    digits = as_text(value)
    return int(digits) if re.fullmatch(r"[0-9]{1,12}", digits) else 0
