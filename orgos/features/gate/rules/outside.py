"""Actions on the world outside the project: publishing, and destroying machines or their data."""

import re

from orgos.features.gate.call_site import CallSite, glob_base, within
from orgos.features.gate.changes import PERMISSION_CHANGERS, changes_of
from orgos.features.gate.rules.phrases import matches_table
from orgos.features.gate.shell.command import Command, parse_options

# Each line of these tables is a phrase, as phrases.py describes.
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
_POSTING_APIS = (
    r"api\.(x|twitter|linkedin|medium|sendgrid|mailgun|resend|postmarkapp)\.(com|net)|graph\.facebook\.com"
    r"|dev\.to/api|/api/v1/statuses|com\.atproto\.repo\.createRecord|api\.weixin\.qq\.com"
)
_HTTP_OPTIONS = "-X -H -d -F -u -o --request --method --header --data --json --form"
_THIS_MACHINE = r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]"
_DISK = r"/dev/(sd|hd|vd|xvd|nvme|r?disk|mmcblk|mapper/)"
_VITAL_FILES = ("/etc/passwd", "/etc/shadow", "/etc/sudoers", "/etc/fstab")
_VITAL_FOLDERS = ("/etc", "/usr", "/var", "/bin", "/lib", "/boot")


def publishes(command: Command) -> str | None:
    if matches_table(command, _PUBLISHING) and not matches_table(command, _HARMLESS):
        return "publishes or deploys, which cannot be taken back"
    method, address = _http_request(command)
    if method in ("POST", "PUT") and re.search(_POSTING_APIS, address):
        return "posts or sends mail in the company's name"
    return None


def destroys(command: Command, site: CallSite) -> str | None:
    if matches_table(command, _DESTROYING) and not matches_table(command, _HARMLESS):
        return "destroys a resource, its data or a running system"
    method, address = _http_request(command)
    if method == "DELETE" and not re.search(_THIS_MACHINE, address):
        return "deletes something through an API"
    for change in changes_of(command):
        path = command.path(change.word)
        if change.kind == "write" and re.match(_DISK, path):
            return f"overwrites the disk {path}"
        if change.kind == "write" and path in _VITAL_FILES:
            return f"changes {path}"
        if change.recursive and command.name in (*PERMISSION_CHANGERS, "mv") and _is_vital_folder(path, site):
            return f"changes or moves everything in {path}"
    return None


def _is_vital_folder(path: str, site: CallSite) -> bool:
    if within(path, site.project):
        return False
    folder = glob_base(path) if path.endswith("/*") else path
    return within(site.home, folder) or folder in _VITAL_FOLDERS


def _http_request(command: Command) -> tuple[str, str]:
    """The method and address of the command's request. Both are "" if it makes none."""
    if command.name not in ("curl", "wget") and (command.name, *command.args[:1]) != ("gh", "api"):
        return "", ""
    options = parse_options(command.args, _HTTP_OPTIONS)
    address = " ".join(options.operands)
    if methods := options.values_of("-X", "--request", "--method"):
        return methods[-1].upper(), address
    # A request that sends data is a POST unless it names another method.
    if options.has_prefix("-d", "-F", "--data", "--json", "--form", "--post"):
        return "POST", address
    return "GET", address
