#!/usr/bin/env bash
# Versions and tags modules: all of them, or those named. It pushes nothing.
# Usage: scripts/release.sh VERSION [MODULE...]
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/local-modules.sh
. scripts/local-modules.sh

fail() { echo "release: $*" >&2; exit 1; }

version=${1-}
[[ $version =~ ^v[01]\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]] || { echo "usage: scripts/release.sh v0.2.0 [MODULE...]" >&2; exit 2; }
shift
[ -z "$(git status --porcelain)" ] || fail "the working tree has changes: commit them first"

# Each module comes after those that it imports.
order=(tracecore redact provider-opencode)
for provider in provider-*; do
	[ "$provider" = provider-opencode ] || order+=("$provider")
done
order+=(attribution evidence lessons team cli)
for module in "$@"; do
	[[ " ${order[*]} " == *" $module "* ]] || fail "$module is not a released module: choose from ${order[*]}"
done
modules=()
for module in "${order[@]}"; do
	if [ $# = 0 ] || [[ " $* " == *" $module "* ]]; then
		! git rev-parse -q --verify "refs/tags/$module/$version" >/dev/null || fail "$module/$version exists, and tags are permanent: choose a higher version"
		modules+=("$module")
	fi
done

# siblings MODULE prints "name version" for each of our modules that it requires.
siblings() { sed -nE "s|^(require)?[[:space:]]*$module_root/([a-z-]+) (v[^ ]+).*|\2 \3|p" "$1/go.mod"; }

for module in "${modules[@]}"; do
	while read -r sibling required; do
		[[ " ${modules[*]} " == *" $sibling "* ]] || git rev-parse -q --verify "refs/tags/$sibling/$required" >/dev/null ||
			fail "$module requires $sibling $required, which is not tagged: release both"
	done < <(siblings "$module")
done

start=$(git rev-parse HEAD)
work=$(mktemp -d)
tags=()
cleanup() {
	local status=$?
	git worktree remove --force "$work/tree" 2>/dev/null || true
	rm -rf "$work"
	if [ $status != 0 ]; then
		[ ${#tags[@]} = 0 ] || git tag -d "${tags[@]}" >/dev/null
		git reset -q --hard "$start"
	fi
}
trap cleanup EXIT

for module in "${order[@]}"; do
	while read -r sibling _; do
		[[ " ${modules[*]} " != *" $sibling "* ]] || go mod edit -require "$module_root/$sibling@$version" "$module/go.mod"
	done < <(siblings "$module")
done
git diff --quiet || git commit -qam "Require $version of ${modules[*]}"

# go install refuses a module with replace lines, so the tags go on commits
# beside the branch, where each module is built against its tagged siblings.
git worktree add -q --detach "$work/tree"
use_local_modules "$PWD" "$work/modules"
for module in "${modules[@]}"; do
	(
		cd "$work/tree"
		while read -r sibling _; do
			go mod edit -dropreplace "$module_root/$sibling" "$module/go.mod"
		done < <(siblings "$module")
		go -C "$module" mod tidy
		CGO_ENABLED=0 go -C "$module" build -trimpath -o /dev/null ./...
		git diff --quiet || git commit -qam "Release $module $version"
		git tag -a -m "$module $version" "$module/$version"
	)
	tags+=("$module/$version")
done
echo "Tagged. To publish: git push origin HEAD ${tags[*]}"
