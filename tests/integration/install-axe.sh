#!/bin/sh
# Install axe-core, with which the dashboard's tests check each page, into .tools/axe.
set -eu

folder="$(cd "$(dirname "$0")/../.." && pwd)/.tools/axe"
[ -f "$folder/node_modules/axe-core/axe.min.js" ] && exit 0
mkdir -p "$folder"
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" axe-core@4
