"""Actions on the world outside the project: publishing, and destroying machines or their data."""

import re

from orgos.features.gate.changes import changes
from orgos.features.gate.place import Place, fixed_part, within
from orgos.features.gate.rules.phrases import says_any
from orgos.features.gate.shell.command import Command, options

_PUBLISHING = """
    npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|vsce|ovsx publish|unpublish|deprecate
    poetry|uv|flit|hatch|pdm|rye|maturin|cargo|dart|flutter publish|yank
    twine|setup.py|maturin upload
    gem|helm|nuget|oras|pod push|yank
    dotnet nuget push
    mix hex.publish
    mvn|mvnw deploy|release:perform
    gradle|gradlew publish|*:publish|publishPlugins|publishToSonatype|publishToMavenCentral
    docker|podman|buildah|docker-compose push|--push
    gh|glab release create|upload
    gh gist create --public|-p
    gh repo create --public
    gh repo edit --visibility
    goreleaser release
    semantic-release|release-it
    vercel|netlify --prod|--production|promote
    firebase|fly|flyctl|wrangler|serverless|sls|cdk|sam|kamal|cap|eb|gcloud deploy|publish
    mkdocs gh-deploy
    eas submit
    npm|pnpm|yarn|bun|make|just deploy|deploy:prod*|deploy-prod*|publish
    npm|pnpm|yarn|bun run release
    sendmail|mail|mailx|msmtp
    toot|twurl|xurl post|-d
"""
_DESTROYING = """
    terraform|tofu|terragrunt|pulumi|cdk|fly|flyctl|vagrant destroy
    terraform|tofu|terragrunt apply
    kubectl|oc delete --all|-A|-f|-k|ns|namespace*|pv|pvc*|persistentvolume*
    kubectl|oc delete deploy*|statefulset*|sts|secret*|crd|node*
    helm uninstall|delete
    aws s3 rb
    aws s3 rm|sync --recursive|--delete
    aws delete-*|terminate-*
    gcloud|az|doctl|eksctl|hcloud|linode-cli delete
    gcloud|gsutil rm -r|-R|--recursive
    gsutil rb
    rclone purge|delete|sync
    heroku apps:destroy|destroy|addons:destroy
    gh|glab repo|release|issue delete
    docker|podman volume rm|remove|prune
    docker|podman system prune --volumes|-a|-af|--all
    docker|podman|docker-compose down -v|--volumes
    mkfs*|mke2fs|wipefs|blkdiscard|shred|lvremove|vgremove|userdel
    parted|sgdisk mklabel|rm|--zap-all|-Z
    diskutil erase*|secureErase|zeroDisk
    zfs|zpool destroy
    crontab -r
    shutdown|reboot|halt|poweroff
    systemctl reboot|poweroff|halt
    kill -9|-KILL -1
"""
# With these, a phrase's word is the name of something else, as in `npm install publish`.
_HARMLESS = """
    npm|pnpm|yarn|bun|uv|poetry|cargo|gem install|i|add|remove|view|info|search|test|exec
    uv|poetry|pdm|hatch run
    docker|podman|docker-compose run|exec|logs
    terraform|tofu|terragrunt plan
    make|just -n
    goreleaser --snapshot
    gh release create --draft|-d
"""
_SOCIAL = (
    r"api\.(x|twitter|linkedin|medium|sendgrid|mailgun|resend|postmarkapp)\.(com|net)|graph\.facebook\.com"
    r"|dev\.to/api|/api/v1/statuses|com\.atproto\.repo\.createRecord|api\.weixin\.qq\.com"
)
_HTTP_OPTIONS = "-X -H -d -F -u -o --request --method --header --data --json --form"


def publishes(command: Command) -> str | None:
    if says_any(command, _PUBLISHING) and not says_any(command, _HARMLESS):
        return "publishes or deploys, which cannot be taken back"
    method, address = _request(command)
    if method in ("POST", "PUT") and re.search(_SOCIAL, address):
        return "posts or sends mail in the company's name"
    return None


def destroys(command: Command, place: Place) -> str | None:
    if says_any(command, _DESTROYING) and not says_any(command, _HARMLESS):
        return "destroys a resource, its data or a running system"
    method, address = _request(command)
    if method == "DELETE" and not re.search(r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]", address):
        return "deletes something through an API"
    for change in changes(command):
        path = command.path(change.word)
        if change.kind == "write" and re.match(r"/dev/(sd|hd|vd|xvd|nvme|r?disk|mmcblk|mapper/)", path):
            return f"overwrites the disk {path}"
        if change.kind == "write" and path in ("/etc/passwd", "/etc/shadow", "/etc/sudoers", "/etc/fstab"):
            return f"changes {path}"
        if change.recursive and change.kind != "delete" and _is_vital(path, command, place):
            return f"changes or moves everything in {path}"
    return None


def _is_vital(path: str, command: Command, place: Place) -> bool:
    if command.name not in ("chmod", "chown", "chgrp", "mv") or within(path, place.project):
        return False
    path = fixed_part(path) if path.endswith("/*") else path
    return within(place.home, path) or path in ("/etc", "/usr", "/var", "/bin", "/lib", "/boot")


def _request(command: Command) -> tuple[str, str]:
    """The method and address of an HTTP request."""
    if command.name not in ("curl", "wget") and command.words[:2] != ("gh", "api"):
        return "", ""
    found = options(command.args, _HTTP_OPTIONS)
    sends = any(flag.startswith(("-d", "-F", "--data", "--json", "--form", "--post")) for flag in found.flags)
    methods = found.values("-X", "--request", "--method") or ["POST" if sends else "GET"]
    return methods[-1].upper(), " ".join(found.operands)
