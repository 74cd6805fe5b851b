#!/usr/bin/env bash
# Releases the committed tree in a temporary clone, and uses the result as an outsider would.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/local-modules.sh
. scripts/local-modules.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone -q --no-tags . "$work/clone"
git -C "$work/clone" checkout -q -B rehearsal
export GIT_AUTHOR_NAME=Rehearsal GIT_AUTHOR_EMAIL=rehearsal@example.com GIT_COMMITTER_NAME=Rehearsal GIT_COMMITTER_EMAIL=rehearsal@example.com
export CGO_ENABLED=0

"$work/clone/scripts/release.sh" v0.900.0
"$work/clone/scripts/release.sh" v0.900.1 redact
use_local_modules "$work/clone" "$work/modules"
cd "$work"

expect() { [ "$1" = "$2" ] || { echo "rehearsal: got '$1', want '$2'" >&2; exit 1; }; }

for module in cli attribution evidence lessons redact; do
	GOBIN=$work/bin go install -trimpath "$module_root/$module/cmd/...@latest"
done
for tool in trace-hook trace-attrib trace-assemble trace-lessons; do
	expect "$(bin/$tool --version)" "$tool v0.900.0"
done
expect "$(bin/trace --version)" "trace v0.900.0"
expect "$(bin/git-trace --version)" "trace v0.900.0"
expect "$(bin/trace-redact --version)" "trace-redact v0.900.1"

# importer MODULE VERSION SIBLINGS: builds the program on stdin, which may bring in only those siblings.
importer() {
	mkdir "uses-$1"
	cat >"uses-$1/main.go"
	go -C "uses-$1" mod init example.com/outsider 2>/dev/null
	go -C "uses-$1" get "$module_root/$1@$2" 2>/dev/null
	go -C "uses-$1" build -mod=mod -trimpath -o ../bin/"uses-$1" . 2>/dev/null
	expect "$(go -C "uses-$1" list -m -f '{{.Path}}' all | sed -n "s|^$module_root/||p" | xargs)" "$3"
}

importer redact v0.900.1 redact <<GO
package main

import (
	"fmt"
	"os"

	"$module_root/redact"
)

func main() {
	redactor, err := redact.New(redact.Options{})
	if err != nil {
		panic(err)
	}
	_, findings := redactor.String(os.Args[1])
	fmt.Println(len(findings))
}
GO
expect "$(bin/uses-redact "postgres://app:pw$RANDOM$RANDOM@db.internal/shop")" 1

importer attribution v0.900.0 "attribution tracecore" <<GO
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/go-git/go-git/v5"

	"$module_root/attribution"
	"$module_root/attribution/gogit"
)

func main() {
	repository, err := git.PlainOpen(os.Args[1])
	if err != nil {
		panic(err)
	}
	blame, err := attribution.New(gogit.History(repository)).Blame(context.Background(), "HEAD", "LICENSE")
	if err != nil {
		panic(err)
	}
	fmt.Println(blame.Ranges[0].Kind)
}
GO
expect "$(bin/uses-attribution "$work/clone")" unknown
echo "The release rehearsal passed."
