#!/usr/bin/env bash
# Builds the release archives and their checksums into dist/.
# Usage: scripts/dist.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."
version=${1:?usage: scripts/dist.sh VERSION [OS/ARCH...]}
shift
[ $# != 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}

rm -rf dist
mkdir dist
for platform in "$@"; do
	os=${platform%/*} arch=${platform#*/}
	name=trace_${version}_${os}_$arch
	GOOS=$os GOARCH=$arch make --no-print-directory -s install PREFIX="$PWD/dist/$name" VERSION="$version"
	cp LICENSE README.md "dist/$name/"
	GOOS=$os GOARCH=$arch scripts/notices.sh >"dist/$name/THIRD-PARTY-NOTICES"
	if [ "$os" = windows ]; then
		# git can write a zip file, and every machine that builds this has git.
		(
			export GIT_DIR=$PWD/dist/.zip GIT_WORK_TREE=$PWD/dist/$name
			git init -q
			git -c core.autocrlf=false add -f -A
			git archive --prefix="$name/" -o "dist/$name.zip" "$(git write-tree)"
		)
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	rm -rf "dist/${name:?}" dist/.zip
done
if command -v npm >/dev/null; then
	scripts/vsix.sh "dist/trace_$version.vsix"
else
	echo "The VS Code extension is left out: it needs npm." >&2
fi
cd dist
if command -v sha256sum >/dev/null; then sha256sum trace_*; else shasum -a 256 trace_*; fi >SHA256SUMS
cat SHA256SUMS
