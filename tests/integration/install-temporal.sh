#!/bin/sh
# Install the pinned Temporal server that the integration tests run, into the git-ignored .tools/temporal.
# Safe to repeat: it does nothing once this version is there.
set -eu

wanted="temporalio-cli=1.7.0"

tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools/temporal"
[ "$(cat "$tools/installed" 2>/dev/null)" = "$wanted" ] && exit 0

if ! command -v micromamba >/dev/null; then
    echo "install-temporal.sh needs micromamba, to get $wanted from conda-forge." >&2
    exit 1
fi
rm -rf "$tools"
micromamba create --quiet --yes --prefix "$tools" --channel conda-forge "$wanted"
echo "$wanted" >"$tools/installed"
