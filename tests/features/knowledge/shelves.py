"""What the tests of the knowledge base share."""

import subprocess


def note(office, path, body, date="2026-04-01", author="cto", **more):
    fields = {"date": date, "author": author, "type": "fact", "tags": "[misc]"} | more
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return office.write(f"company/{path}.md", f"---\n{header}---\n{body}\n")


def found(office, query, *options):
    """The names of the documents that a search finds, best first."""
    return [hit["path"].rpartition("/")[2][:-3] for hit in office.json("kb", "search", query, *options)]


def boot(office, role="cto"):
    return office.run("boot", role).out


def git(folder, *words):
    identity = ("-c", "user.name=Founder", "-c", "user.email=founder@example.com")
    return subprocess.run(["git", "-C", folder, *identity, *words], check=True, stdout=-1, text=True).stdout


def repository(folder):
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
