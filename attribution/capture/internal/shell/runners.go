package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/tracecore/shellcmd"
)

const (
	// runners test or build, whatever their arguments.
	runners = `ant ava bats bazel bazelisk behave buck2 c++ cc clang clang++ cmake coverage ctest cypress flake8 g++ gcc gmake
		gotestsum gradle gradlew javac jest just karma make meson mocha msbuild mvn mvnw mypy ninja nose2 nox nx pest phpunit
		pip pip3 playwright prove py.test pylint pyright pytest rake rollup rspec rustc sbt scons staticcheck task tox tsc turbo
		unittest vite vitest webpack xcodebuild`
	// toolchains do so when their subcommand, or the script that they run, is one of the jobs.
	toolchains = `bun bundle cabal cargo composer dart deno docker dotnet flutter go golangci-lint mix next ng npm pnpm poetry
		rails stack swift uv yarn zig`
	jobs = `bench build check ci clippy compile compose coverage dev e2e install lint nextest serve spec start sync test tests
		typecheck verify vet watch`
)

func isRunner(name string, args []word) bool {
	operands := texts(split(args, "").operands)
	interpreter := strings.HasPrefix(name, "python") || shellcmd.IsShell(name) || among(name, "node ruby")
	switch {
	case among(name, runners), name == "node" && slices.Contains(texts(args), "--test"):
		return true
	case len(operands) == 0:
		return among(name, "yarn bundle") || isJobScript(name)
	case among(name, toolchains):
		if len(operands) > 1 && among(operands[0], "run run-script exec task") && !among(name, "go cargo golangci-lint") {
			operands = operands[1:]
		}
		job, _, _ := strings.Cut(operands[0], ":")
		return name == "golangci-lint" || among(job, jobs+" i t") || among(job, runners)
	case interpreter:
		script := path.Base(operands[0])
		return among(script, runners) || isJobScript(script) || (script == "manage.py" && slices.Contains(operands, "test"))
	}
	return isJobScript(name)
}

// isJobScript knows names such as run_tests.sh and build.py.
func isJobScript(name string) bool {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		return false // It is the program text of python -c.
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '_' || r == '-' })
	if len(parts) > 1 && parts[0] == "run" {
		parts = parts[1:]
	}
	return len(parts) > 0 && among(parts[0], "bench build check ci test tests")
}
