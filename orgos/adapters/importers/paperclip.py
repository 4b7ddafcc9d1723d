"""An Agent Companies package, with Paperclip's `.paperclip.yaml`."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from orgos.adapters.importers import rhythms, secrets, tools
from orgos.adapters.importers.bundle import (
    Bundle,
    File,
    Item,
    Job,
    Role,
    Task,
    identifier,
    list_of,
    map_of,
    names_of,
    text_of,
)
from orgos.adapters.importers.folder import Folder
from orgos.adapters.importers.headers import Page
from orgos.core.state.priorities import PRIORITIES
from orgos.files import syntax
from orgos.files.errors import OrgosError

KIND = "agent-companies"
_SETTINGS = ".paperclip.yaml"
_PARTS = {"done": "done", "cancelled": "cancelled", "in_progress": "in_progress", "in_review": "in_progress"}
_CLIS = {"claude_local": "claude", "codex_local": "codex", "openclaw_gateway": "openclaw"}


def is_package(path: Path) -> bool:
    return any((path / name).is_file() for name in ("COMPANY.md", _SETTINGS)) or any(
        path.glob("agents/*/AGENTS.md")
    )


def read(path: Path) -> Bundle:
    return _Package(path).bundle


class _Package:
    def __init__(self, path: Path) -> None:
        self.bundle = bundle = Bundle(KIND, path.name)
        self.folder = folder = Folder(path, bundle)
        self.company = self._company()
        self.settings = self._settings()
        folder.licences()
        for skill in folder.matching(r".+/SKILL\.md"):
            folder.skill(skill)
        self.teams = {team: page for team in folder.matching(r".+/TEAM\.md") for page in self._document(team)}
        for agent in folder.matching(r"(.+/)?agents/.+/AGENTS\.md"):
            if (content := folder.take(agent, "role")) is not None:
                self._agent(agent, Page(content))
        for task in folder.matching(r".+/TASK\.md"):
            if (content := folder.take(task, "task")) is not None:
                self._task(task, Page(content))
        for other in folder.matching(r".*\.md"):
            self._document(other)
        described = {posixpath.basename(posixpath.dirname(t)) for t in folder.files if t.endswith("/TASK.md")}
        for name in sorted(map_of(self.settings, "routines").keys() - described):
            bundle.skip("job", f"{_SETTINGS}: routines.{name}", "has no TASK.md that says what to do.")
        folder.close("is not part of the Agent Companies format.")

    def _document(self, path: str) -> list[Page]:
        found = self.folder.copy(path)
        self.bundle.documents += found
        return [Page(file.text) for file in found]

    def _company(self) -> Page:
        page, bundle = next(iter(self._document("COMPANY.md")), Page("")), self.bundle
        bundle.origin = identifier(text_of(page["slug"]) or text_of(page["name"])) or bundle.origin
        bundle.title, bundle.about = text_of(page["name"]), text_of(page["description"])
        bundle.goals = list(filter(None, map(text_of, list_of(page["goals"]))))
        for included in names_of(page["includes"]):
            if "://" in included or posixpath.normpath(included).startswith(("..", "/")):
                bundle.skip("include", included, "is outside the package. Fetch it, and import it by itself.")
        return page

    def _settings(self) -> dict[str, Any]:
        if (content := self.folder.take(_SETTINGS, "settings")) is None:
            return {}
        try:
            settings = map_of(syntax.parse(content, _SETTINGS, aliases=True).plain())
        except OrgosError as error:
            self.bundle.skip("settings", f"{_SETTINGS}:{error.problem.line}", error.problem.message)
            return {}
        self.bundle.secrets |= set(secrets.held_in(settings))
        note = "only models, timeouts, budgets and schedules are read from it"
        self.bundle.account.append(Item("settings", _SETTINGS, "imported", notes=(note,)))
        return settings

    def _agent(self, path: str, page: Page) -> None:
        folder, slug, home = self.folder, _slug(path), posixpath.dirname(path)
        own, limits = map_of(self.settings, "agents", posixpath.basename(home)), tools.of_page(page)
        body, parts = [page.body], []
        for name in ("SOUL.md", "TOOLS.md"):
            if (content := folder.take(f"{home}/{name}")) is not None:
                body.append(content.strip())
                parts.append(f"{home}/{name}")
        beside = folder.matching(rf"{re.escape(home)}/(?!.*/AGENTS\.md|.*TASK\.md).*\.md")
        memory = [file for other in beside for file in folder.copy(other, other.removeprefix(f"{home}/"))]
        teams = self._teams_of(slug)
        notes = [*limits.notes, *_left_behind(own)]
        if len(teams) > 1:
            notes.append(f"also in {', '.join(map(_slug, teams[1:]))}; a role has one department")
        self.bundle.roles.append(
            Role(
                self.bundle.key(path),
                path,
                slug,
                "\n\n".join(filter(None, body)),
                self._fields(page, own) | limits.fields(),
                department=_slug(teams[0]) if teams else "",
                boss=self._boss(slug, page, teams),
                skills=tuple(map(_slug, names_of(page["skills"]))),
                reads=("COMPANY.md", *teams),
                memory=tuple(memory),
                cli=_CLIS.get(kind := text_of(map_of(own, "adapter").get("type")), kind),
                notes=tuple(notes),
                parts=tuple(parts),
            )
        )
        self._heartbeat(slug, map_of(own, "runtime", "heartbeat"), memory)

    def _fields(self, page: Page, own: dict[str, Any]) -> dict[str, Any]:
        config = map_of(own, "adapter", "config")
        authors = list_of(page["authors"] or self.company["authors"])
        cents, seconds = _count(own.get("budgetMonthlyCents")), _count(config.get("timeoutSec"))
        return {key: text_of(page[key]) for key in ("name", "title", "description")} | {
            "model": text_of(config.get("model")),
            "timeout": seconds and f"{seconds}s",
            "budget": cents and {"month": {"usd": cents / 100}},
            "license": text_of(page["license"] or self.company["license"]),
            "author": ", ".join(text_of(map_of(author).get("name") or author) for author in authors),
        }

    def _teams_of(self, slug: str) -> list[str]:
        """The team that it alone leads comes first. One who leads several stands above them."""
        led = [path for path, page in self.teams.items() if _slug(text_of(page["manager"])) == slug]
        listed = [
            path
            for path, page in self.teams.items()
            if slug in (_slug(name) for name in names_of(page["includes"]) if "skills/" not in name)
        ]
        return list(dict.fromkeys([*(led if len(led) == 1 else ()), *listed]))

    def _boss(self, slug: str, page: Page, teams: list[str]) -> str:
        managers = (_slug(text_of(self.teams[team]["manager"])) for team in teams)
        if page["reportsTo"] is None:
            return next((manager for manager in managers if manager != slug), "")
        return _slug(text_of(page["reportsTo"]))

    def _heartbeat(self, slug: str, beat: dict[str, Any], memory: list[File]) -> None:
        if seconds := _count(beat.get("intervalSec")):
            source = f"{_SETTINGS}: agents.{slug}.runtime.heartbeat"
            action = {"do": "heartbeat"} if any(file.name == "HEARTBEAT.md" for file in memory) else {}
            try:
                fields = rhythms.interval(seconds) | action
            except ValueError as error:
                return self.bundle.skip("job", source, str(error))
            key = self.bundle.key(f"heartbeat/{slug}")
            self.bundle.jobs.append(Job(key, source, f"{slug}-heartbeat", slug, fields))
        return None

    def _task(self, path: str, page: Page) -> None:
        slug, name = _slug(path), posixpath.basename(posixpath.dirname(path))
        title, assignee = text_of(page["name"] or page["title"]) or slug, _slug(text_of(page["assignee"]))
        routine, own = map_of(self.settings, "routines", name), map_of(self.settings, "tasks", name)
        if routine or page["recurring"] == "true" or map_of(page["schedule"], "recurrence"):
            job = Job(
                self.bundle.key(path), path, slug, assignee, {"prompt": f"{title}\n\n{page.body}".strip()}
            )
            if self._routine(job, routine, map_of(page["schedule"])):
                return
        priority = text_of(page["priority"] or own.get("priority")).casefold().replace("urgent", "critical")
        fields = {"title": title, "priority": priority if priority in PRIORITIES else ""}
        fields |= {"project": text_of(page["project"]), "description": text_of(page["description"])}
        comments = (map_of(comment) for comment in list_of(own.get("comments")))
        said = "".join(f"\n\n## Comment\n\n{text_of(c.get('body'))}" for c in comments)
        self.bundle.tasks.append(
            Task(
                self.bundle.key(path),
                path,
                slug,
                page.body + said,
                fields | {"labels": names_of(page["labels"])},
                _PARTS.get(text_of(page["status"] or own.get("status")), ""),
                assignee,
                tuple(_slug(name) for key in page.every("dependsOn", "blockedBy") for name in names_of(key)),
            )
        )

    def _routine(self, job: Job, routine: dict[str, Any], schedule: dict[str, Any]) -> bool:
        """False where it cannot be a job, so that its text is kept as a task."""
        count = len(self.bundle.jobs)
        triggers = [map_of(trigger) for trigger in list_of(routine.get("triggers"))]
        for number, trigger in enumerate(triggers or [{}], 1):
            try:
                if not job.role:
                    raise ValueError("recurs, but has no assignee to run it.")
                fields = _timing(trigger, schedule) | job.fields
            except ValueError as error:
                self.bundle.skip("job", job.source, str(error))
            else:
                self.bundle.jobs.append(job._replace(key=f"{job.key}#{number}", fields=fields))
        return len(self.bundle.jobs) > count


def _timing(trigger: dict[str, Any], schedule: dict[str, Any]) -> dict[str, str]:
    if written := text_of(trigger.get("cronExpression")):
        return rhythms.expression(written, text_of(trigger.get("timezone")))
    if trigger or not schedule:
        raise ValueError("recurs, but not by a schedule.")
    return rhythms.recurrence(schedule)


def _left_behind(own: dict[str, Any]) -> Iterator[str]:
    unread = [key for key in map_of(own, "adapter", "config") if key not in ("model", "timeoutSec")]
    if unread := [*unread, *(key for key in ("permissions", "permissionGrants") if key in own)]:
        yield f"not carried over: {', '.join(unread)}"
    if variables := map_of(own, "inputs", "env"):
        yield f"it expects in its environment: {', '.join(variables)}"


def _slug(reference: str) -> str:
    """From a short name, or the path of a folder or of the file in it."""
    folder = re.sub(r"/[A-Z]+\.md$|/$", "", reference.replace("\\", "/"))
    return identifier(posixpath.basename(folder))


def _count(value: Any) -> int:
    return int(value) if re.fullmatch(r"[0-9]{1,12}", text_of(value)) else 0
