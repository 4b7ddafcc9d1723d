#!/bin/sh
# Install the pinned OpenCode that the tests of `kind: acp` run, into the git-ignored .tools/opencode.
# Safe to repeat: it does nothing once this version is there. It uses the Node that install-agents.sh brings.
set -eu

wanted="opencode-ai@1.19.5"

here="$(cd "$(dirname "$0")" && pwd)"
tools="$(cd "$here/../.." && pwd)/.tools"
[ "$(cat "$tools/opencode/installed" 2>/dev/null)" = "$wanted" ] && exit 0

[ -x "$tools/agents/node/bin/node" ] || sh "$here/install-agents.sh"
rm -rf "$tools/opencode"
mkdir -p "$tools/opencode"
PATH="$tools/agents/node/bin:$PATH" npm install --prefix "$tools/opencode" --save-exact --no-audit --no-fund --loglevel error "$wanted"
echo "$wanted" >"$tools/opencode/installed"
