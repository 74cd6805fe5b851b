#!/usr/bin/env bash
# Prints the licences of all that the tools link or embed.
set -euo pipefail
cd "$(dirname "$0")/.."
show() { printf '\n==== %s ====\n\n' "$1"; cat "${@:2}"; }

show Go "$(go env GOROOT)/LICENSE"
show genai-prices tracecore/prices/LICENSE.genai-prices
show marked cli/internal/report/page/lib/LICENSE.marked
show Prism cli/internal/report/page/lib/LICENSE.prism
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./*/cmd/* | sort -u |
	while read -r module dir; do
		texts=()
		while IFS= read -r text; do texts+=("$text"); done < <(find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
		show "$module" /dev/null ${texts[@]+"${texts[@]}"}
	done
