#!/bin/sh
# Installs the real agents for the suite in this folder, and prints where they are.
#
#   install.sh [AGENT...]    names from versions.txt; all by default
#
# Each one goes into $TRACE_AGENTS_CACHE/AGENT, which is not touched again while
# its pinned version stays the same. No agent is started here.
set -eu

cache=${TRACE_AGENTS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trace-agents}
pins=$(dirname "$0")/versions.txt

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

# Pi needs Node 22.19.
recent_node() {
	"$1" -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 22 || a == 22 && b >= 19 ? 0 : 1)' 2>/dev/null
}

install_node() {
	recent_node "$cache/node/bin/node" && return
	rm -rf "$cache/node"
	if recent_node node; then
		mkdir -p "$cache/node/bin"
		ln -s "$(node -p process.execPath)" "$cache/node/bin/node"
		return
	fi
	command -v micromamba >/dev/null || fail "the agents need Node 22.19 or later: install it, or install micromamba so that this script can"
	echo "installing Node 22" >&2
	micromamba create -q -y -p "$cache/node" -c conda-forge 'nodejs>=22.19,<23' >&2
}

install_agent() {
	package=$(awk -v name="$1" '$1 == name { print $2 }' "$pins")
	[ -n "$package" ] || fail "unknown agent $1: $pins lists the known ones"
	[ "$(cat "$cache/$1/installed" 2>/dev/null)" = "$package" ] && return
	echo "installing $package" >&2
	rm -rf "${cache:?}/$1"
	mkdir -p "$cache/$1"
	PATH=$cache/node/bin:$PATH npm install --prefix "$cache/$1" --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error "$package" >&2
	echo "$package" >"$cache/$1/installed"
}

mkdir -p "$cache"
install_node
[ $# -gt 0 ] || set -- $(awk '!/^#/ { print $1 }' "$pins")
for agent; do
	install_agent "$agent"
done
echo "$cache"
