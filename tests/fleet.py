"""Several clones of one company around a real bare repository."""

import subprocess
from datetime import timedelta

from tests.office import Office

MOST_ROUNDS = 8  # of syncs, before the machines must have come to rest


def git(folder, *words, check=True):
    identity = ("-c", "user.name=Pat", "-c", "user.email=pat@example.com")
    done = subprocess.run(
        ["git", *identity, *map(str, words)], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout.strip()


class Clone(Office):
    """An office with a machine's name, and a clock that is `skew` seconds ahead of the fleet's."""

    def __init__(self, fleet, name, root):
        super().__init__(root, fleet.monkeypatch)
        self.fleet = fleet
        self.name = name
        self.skew = 0

    def enter(self):
        self._monkeypatch.setenv("ORGOS_MACHINE", self.name)
        self.at(self.fleet.now and (self.fleet.now + timedelta(seconds=self.skew)).isoformat())

    def run(self, *arguments, code=0):
        self.enter()
        return super().run(*arguments, code=code)

    def spawn(self, *arguments, **options):
        self.enter()
        return super().spawn(*arguments, **options)

    def git(self, *words, check=True):
        return git(self.root, *words, check=check)

    def sync(self, *options):
        return self.json("sync", *options)

    def connect(self, online):
        self.git(
            "remote", "set-url", "origin", self.fleet.remote if online else self.fleet.folder / "nowhere"
        )

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new).encode())

    def tree(self):
        return {path: data for path, data in super().tree().items() if not path.startswith(".git/")}


class Fleet:
    """The first machine, `a`, has the company. With `inside`, that is a folder of a larger repository."""

    def __init__(self, folder, monkeypatch, inside=""):
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        self.folder = folder
        self.monkeypatch = monkeypatch
        self.remote = folder / "remote.git"
        self.inside = inside
        git(folder, "init", "--quiet", "--bare", "--initial-branch=main", self.remote)
        git(self.remote, "config", "receive.denyNonFastForwards", "true")
        git(folder, "init", "--quiet", "--initial-branch=main", "a")
        self.a = Clone(self, "a", folder / "a" / inside).furnish()
        self.a.append("company/company.yaml", "silent_after: 30d\n")
        self.a.git("remote", "add", "origin", self.remote)
        self.now = self.a.now
        self.clones = [self.a]

    def clone(self, name):
        git(self.folder, "clone", "--quiet", self.remote, name)
        self.clones.append(Clone(self, name, self.folder / name / self.inside))
        return self.clones[-1]

    def start(self, *names):
        """Share the company, and return `a` and a clone for each name, all in step."""
        self.a.sync()
        others = [self.clone(name) for name in names]
        self.converge()
        return self.a, *others

    def later(self, **delta):
        self.now += timedelta(**delta)

    def converge(self):
        """Sync in turn until nothing moves, and check that all are identical."""
        for _ in range(MOST_ROUNDS):
            reports = [clone.sync() for clone in self.clones]
            if not any(report["pushed"] or report["pulled"] for report in reports):
                break
        else:
            raise AssertionError("the machines never come to rest")
        assert all(clone.tree() == self.a.tree() for clone in self.clones)
        assert not any(b"<<<<<<<" in data for data in self.a.tree().values())

    def counting_job(self, name, keys='cron: "0 * * * *"'):
        """A line of schedules.yaml for a job that notes each of its runs outside the company; see `ran`."""
        script = self.folder / "count.sh"
        script.write_text(f'echo "$1 ${{ORGOS_MACHINE:--}} $ORGOS_RUN" >> "{self.folder}/ran"\n')
        return f"  {name}: {{{keys}, command: [sh, {script}, {name}]}}\n"

    def ran(self):
        """(job, machine, run) for each run of a counting job."""
        file = self.folder / "ran"
        return [tuple(line.split()) for line in file.read_text().splitlines()] if file.exists() else []
