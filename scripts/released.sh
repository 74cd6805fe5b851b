#!/usr/bin/env bash
# Prints a folder that holds the source of the last release, with its tools in bin/.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=5893c45fb003ff5e4b350bb700e2f8b7cbc291ff
cache=${TRACE_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trace-ci}
folder=$cache/released-$commit

if [ ! -d "$folder" ]; then
	git cat-file -e "$commit" 2>/dev/null || { echo "released.sh: this clone lacks commit $commit: run git fetch --unshallow" >&2; exit 1; }
	mkdir -p "$cache"
	stage=$(mktemp -d "$cache/.released-XXXXXX")
	trap 'rm -rf "$stage"' EXIT
	mkdir "$stage/tree"
	git archive "$commit" | tar -x -C "$stage/tree"
	MAKEFLAGS='' GOFLAGS=-buildvcs=false make -s -C "$stage/tree" build >&2
	# Several tests may build it at once: the first one wins.
	mv "$stage/tree" "$stage/${folder##*/}"
	mv -n "$stage/${folder##*/}" "$cache/" 2>/dev/null || [ -d "$folder" ]
fi
echo "$folder"
