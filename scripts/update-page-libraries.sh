#!/usr/bin/env bash
# Fetches the two libraries that the HTML report embeds. They are committed, so that go install needs no npm.
set -euo pipefail
cd "$(dirname "$0")/../cli/internal/report/page/lib"
marked=18.4.4
prism=1.30.0
# A grammar comes after those that it extends.
languages=(markup css clike javascript typescript jsx tsx json yaml toml ini markdown bash powershell sql
	c cpp csharp go rust java kotlin scala swift dart python ruby markup-templating php lua hcl docker makefile protobuf)

fetched=$(mktemp -d)
trap 'rm -rf "$fetched"' EXIT
npm install --prefix "$fetched" --silent --no-audit --no-fund --ignore-scripts "marked@$marked" "prismjs@$prism"
modules=$fetched/node_modules

# The scripts stand inside the page, where a script tag in their text would end them.
inline() { sed -E -e '/^\/\/# sourceMappingURL/d' -e 's/<(\/?script)/\\x3C\1/gI' "$@"; echo; }
inline "$modules/marked/lib/marked.umd.js" >marked.min.js
{
	echo "/* Prism $prism, MIT licence */ window.Prism = { manual: true };"
	for part in core "${languages[@]}"; do inline "$modules/prismjs/components/prism-$part.min.js"; done
} >prism.min.js
cp "$modules/marked/LICENSE" LICENSE.marked
cp "$modules/prismjs/LICENSE" LICENSE.prism
