#!/usr/bin/env bash
# Runs every fuzz target from its seeds, each for a time (10s) or a count (200x).
set -euo pipefail
cd "$(dirname "$0")/.."
git grep -Eo '^func Fuzz\w+' -- '*_test.go' | while IFS=': ' read -r file _ target; do
	echo "$(dirname "$file") $target"
	output=$(go test -run '^$' -fuzz "^$target\$" -fuzztime "${1:-10s}" "./$(dirname "$file")" 2>&1) || { echo "$output"; exit 1; }
done
