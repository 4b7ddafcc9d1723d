#!/bin/sh
# Install the pinned agent CLIs that the integration tests run, into the git-ignored .tools/agents.
# Safe to repeat: it does nothing once these versions are there.
set -eu

PACKAGES="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 openclaw@2026.9.6"
NODE="nodejs=24.16"  # OpenClaw refuses anything older

tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools/agents"
wanted="$PACKAGES $NODE"
[ "$(cat "$tools/installed" 2>/dev/null)" = "$wanted" ] && exit 0

if ! command -v micromamba >/dev/null; then
    echo "install-agents.sh needs micromamba, to get $NODE from conda-forge." >&2
    exit 1
fi
rm -rf "$tools"
mkdir -p "$tools"
micromamba create --quiet --yes --prefix "$tools/node" --channel conda-forge "$NODE"
# shellcheck disable=SC2086
PATH="$tools/node/bin:$PATH" npm install --prefix "$tools" --save-exact --no-audit --no-fund --loglevel error $PACKAGES
echo "$wanted" >"$tools/installed"
