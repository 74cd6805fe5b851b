#!/usr/bin/env bash
# Reads the output of go test -v, and prints it as go test would without -v.
# Fails if a test skipped, unless for other people's files that are not beside the checkout.
set -euo pipefail
awk '
	/^=== |^ *--- PASS|^PASS$/ { next }
	/^ *--- SKIP/ { skips++; skipped = skipped $0 "\n"; next }
	/not beside the checkout/ { excused++; next }
	{ print }
	END {
		if (skips <= excused) exit
		printf "%d tests skipped, and only %d for the files of others:\n%s", skips, excused, skipped
		exit 1
	}
'
