# shellcheck shell=bash
# Sourced. Installs the programs that the checks use, and points the tests at them.
# Needs Debian, with Go, npm and micromamba.

tools=${TRACE_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trace-ci}

missing=()
for package in chromium git-lfs iproute2 openssh-client pre-commit tmux; do
	dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if [ ${#missing[@]} != 0 ]; then
	sudo=$([ "$(id -u)" = 0 ] || echo sudo)
	$sudo apt-get -qq update
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
fi

# from_conda NAME VERSION prints the path of the program.
from_conda() {
	[ -x "$tools/$1-$2/bin/$1" ] || micromamba create -q -y -p "$tools/$1-$2" -c conda-forge "$1=$2" >&2
	echo "$tools/$1-$2/bin/$1"
}
GOLANGCI_LINT=$(from_conda golangci-lint 2.12.2)
TRACE_TEST_COSIGN=$(from_conda cosign 3.0.4)
TRACE_TEST_NEW_GIT=$(from_conda git 2.56)
TRACE_TEST_NVIM=$(from_conda nvim 0.12.2)
TRACE_TEST_FISH=$(from_conda fish 4.6.0)
TRACE_TEST_ZSH=$(from_conda zsh 5.9)
export TRACE_TEST_NVIM TRACE_TEST_FISH TRACE_TEST_ZSH

apidiff_version=v0.0.0-20260410095643-746e56fc9e2f
APIDIFF=$tools/apidiff-$apidiff_version/apidiff
[ -x "$APIDIFF" ] || GOBIN=${APIDIFF%/*} go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"

managers=$tools/husky-9.1.7-lefthook-2.3.3
[ -x "$managers/node_modules/.bin/lefthook" ] ||
	npm install --prefix "$managers" --silent --no-audit --no-fund --ignore-scripts husky@9.1.7 lefthook@2.3.3
TRACE_TEST_HOOK_MANAGERS=$managers/node_modules/.bin

TRACE_TEST_COMMITLINT=$tools/commitlint-19.8.1/node_modules
[ -x "$TRACE_TEST_COMMITLINT/.bin/commitlint" ] ||
	npm install --prefix "${TRACE_TEST_COMMITLINT%/*}" --silent --no-audit --no-fund --ignore-scripts @commitlint/cli@19.8.1 @commitlint/config-conventional@19.8.1
TRACE_TEST_POWERSHELL=$tools/powershell-7.6.6/bin/pwsh
[ -x "$TRACE_TEST_POWERSHELL" ] || from_conda powershell 7.6.6 >/dev/null
export TRACE_TEST_COMMITLINT TRACE_TEST_POWERSHELL

formatters=$tools/prettier-3.6.2-lint-staged-15.5.2
[ -x "$formatters/node_modules/.bin/lint-staged" ] ||
	npm install --prefix "$formatters" --silent --no-audit --no-fund --ignore-scripts prettier@3.6.2 lint-staged@15.5.2
from_conda ruff 0.16.9 >/dev/null
from_conda nbstripout 0.9.1 >/dev/null
[ -x "$tools/jujutsu-0.40.0/bin/jj" ] || from_conda jujutsu 0.40.0 >/dev/null
export TRACE_TEST_REWRITERS=$formatters/node_modules/.bin:$tools/ruff-0.16.9/bin:$tools/nbstripout-0.9.1/bin:$tools/jujutsu-0.40.0/bin

export APIDIFF GOLANGCI_LINT TRACE_TEST_COSIGN TRACE_TEST_NEW_GIT TRACE_TEST_HOOK_MANAGERS
