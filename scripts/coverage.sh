#!/usr/bin/env bash
# Prints the share of statements that each module's own tests run.
set -euo pipefail
cd "$(dirname "$0")/.."
profile=$(mktemp)
trap 'rm -f "$profile"' EXIT
for module in "$@"; do
	go test -coverpkg="./$module/..." -coverprofile="$profile" "./$module/..." >/dev/null
	printf '%-18s %s\n' "$module" "$(go tool cover -func="$profile" | awk 'END { print $NF }')"
done
