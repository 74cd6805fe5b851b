#!/usr/bin/env bash
# Packages the VS Code extension.
# Usage: scripts/vsix.sh FILE
set -euo pipefail
folder=$(cd "$(dirname "${1:?usage: scripts/vsix.sh FILE}")" && pwd)
file=$folder/$(basename "$1")
cd "$(dirname "$0")/../editors/vscode"

[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --silent --no-audit --no-fund --ignore-scripts
npm run --silent check
npm run --silent build
cp ../../LICENSE out/LICENSE
npm ls --omit=dev --all --parseable | tail -n +2 | while read -r package; do
	printf '\n==== %s ====\n\n' "${package##*/}"
	find "$package" -maxdepth 1 -iname 'licen[cs]e*' -exec cat {} +
done >out/THIRD-PARTY-NOTICES
node_modules/.bin/vsce package --no-dependencies --skip-license --out "$file" >/dev/null
