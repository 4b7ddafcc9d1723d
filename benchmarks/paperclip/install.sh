#!/bin/sh
# Install the pinned Paperclip and its Node (1.6 GB) into a folder, by default the git-ignored .tools/paperclip.
# Safe to repeat: it does nothing once these versions are there.
set -eu

PACKAGE="paperclipai@2026.916.1"
NODE="nodejs=24.16"

tools="${1:-$(dirname "$0")/../../.tools/paperclip}"
wanted="$PACKAGE $NODE"
[ "$(cat "$tools/installed" 2>/dev/null)" = "$wanted" ] && exit 0

if ! command -v micromamba >/dev/null; then
    echo "install.sh needs micromamba, to get $NODE from conda-forge." >&2
    exit 1
fi
mkdir -p "$tools"
cd "$tools"
micromamba create --quiet --yes --prefix "$PWD/node" --channel conda-forge "$NODE"
PATH="$PWD/node/bin:$PATH"
npm install --prefix . --save-exact --no-audit --no-fund --loglevel error "$PACKAGE"
# Paperclip links Postgres's libraries at its first start, when it may run as a user who cannot write here.
node --input-type=module --eval 'await (await import("@paperclipai/db")).prepareEmbeddedPostgresNativeRuntime()'
echo "$wanted" >installed
