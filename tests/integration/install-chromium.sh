#!/bin/sh
# Install the Chromium that the dashboard's tests drive. It does nothing if one is on PATH, or named by $CHROMIUM.
set -eu

for name in "${CHROMIUM:-chromium}" chromium-browser google-chrome; do
    command -v "$name" >/dev/null && exit 0
done
if ! command -v apt-get >/dev/null; then
    echo "Install Chromium or Chrome, and set CHROMIUM to its path if that is not on PATH." >&2
    exit 1
fi
[ "$(id -u)" = 0 ] && sudo="" || sudo=sudo
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
