#!/bin/sh
# Install the pinned Firefox into the git-ignored .tools/firefox, with a Playwright that can drive it.
# Firefox needs GTK 3 on the system (libgtk-3-0 on Debian).
# Playwright 1.66 opens each page with emulation.setMediaFeaturesOverride, a command that this Firefox lacks.
# Safe to repeat: it does nothing once these versions are there.
set -eu

firefox="firefox=157.0"
playwright="playwright==1.58.0"

tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools/firefox"
[ "$(cat "$tools/installed" 2>/dev/null)" = "$firefox $playwright" ] && exit 0

if ! command -v micromamba >/dev/null; then
    echo "install-firefox.sh needs micromamba, to get $firefox from conda-forge." >&2
    exit 1
fi
rm -rf "$tools"
micromamba create --quiet --yes --prefix "$tools" --channel conda-forge "$firefox"
python3 -m pip install --quiet --target "$tools/python" "$playwright"
echo "$firefox $playwright" >"$tools/installed"
