#!/usr/bin/env bash
# Fails if a library module's API breaks a program written against the last release.
# With --added, it lists what has been exported since, which must be kept from the next release on.
set -euo pipefail
cd "$(dirname "$0")/.."

apidiff=${APIDIFF:-apidiff}
released=$(scripts/released.sh)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

flags=(-m -incompatible)
[ "${1-}" != --added ] || flags=(-m)
status=0
for manifest in "$released"/*/go.mod; do
	module=$(basename "$(dirname "$manifest")")
	case $module in cli | e2e) continue ;; esac
	path=$(GOWORK=off go -C "$module" list -m)
	(cd "$released/$module" && "$apidiff" -m -w "$work/$module" "$path")
	report=$(cd "$module" && "$apidiff" "${flags[@]}" "$work/$module" "$path" 2>"$work/log") || { cat "$work/log" >&2; exit 1; }
	[ -n "$report" ] || continue
	printf '%s:\n%s\n' "$module" "$report"
	[ "${1-}" = --added ] || status=1
done
[ $status != 0 ] || [ $# != 0 ] || echo "No module breaks its released API."
exit $status
