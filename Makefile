PREFIX ?= $(HOME)/.local
GOLANGCI_LINT ?= golangci-lint

MODULES := $(sort $(patsubst %/go.mod,%,$(wildcard */go.mod)))
TOOLS := $(filter-out ./cli/cmd/git-trace,$(addprefix ./,$(wildcard */cmd/*)))
EXE := $(shell go env GOEXE)
LDFLAGS := -s -w $(if $(VERSION),-X github.com/trace/trace/tracecore.version=$(VERSION) -X main.version=$(VERSION))
ALIAS := rm -f git-trace$(EXE) && { ln trace$(EXE) git-trace$(EXE) 2>/dev/null || cp trace$(EXE) git-trace$(EXE); }
BUILT := TRACE_BIN="$(CURDIR)/bin"
export CGO_ENABLED := 0
# Binaries then hold no path of the builder's, and all targets share one build cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build install demo test test-agents test-vscode test-windows cover fuzz lint tidy bench dist

build:
	go build -ldflags='$(LDFLAGS)' -o bin/ $(TOOLS)
	@cd bin && $(ALIAS)

# A rename gives a running hook the old tool or the new. A copy also starts sooner than
# the linker's own file, which Linux caches in smaller pieces.
install:
	@set -e; mkdir -p "$(PREFIX)/bin"; stage=$$(mktemp -d "$(PREFIX)/bin/.trace-XXXXXX"); stage=$$(cd "$$stage" && pwd); trap 'rm -rf "$$stage"' EXIT; \
	go build -ldflags='$(LDFLAGS)' -o "$$stage/linked/" $(TOOLS); \
	cd "$$stage"; cp linked/* .; rm -r linked; $(ALIAS); mv -f * ..; \
	echo "installed into $(PREFIX)/bin"

demo: build
	$(BUILT) go run ./e2e/demo

# The end-to-end tests depend on the built tools, which the test cache cannot see.
test: build
	go test $(TESTFLAGS) $(patsubst %,./%/...,$(filter-out e2e,$(MODULES)))
	$(BUILT) go test $(TESTFLAGS) -count=1 ./e2e/...

# TRACE_AGENTS=codex,pi and TRACE_AGENTS_FEATURE=skills limit the run; TRACE_AGENTS_KEEP=DIR keeps its workspace.
test-agents: build
	e2e/agents/install.sh >/dev/null
	$(BUILT) go test -tags agents -count=1 -timeout 30m -v ./e2e/agents

# The Windows build under Wine. It needs Debian's wine64.
test-windows:
	go test -tags wine -count=1 -run TestWindows -v ./e2e/platforms

test-vscode: build
	e2e/agents/install.sh >/dev/null
	scripts/vsix.sh bin/trace.vsix
	bash -ec '. .ci/tools.sh; TRACE_TEST_CODE_SERVER=$$(from_conda code-server 4.114.0) TRACE_TEST_VSIX="$(CURDIR)/bin/trace.vsix" \
		$(BUILT) go test -tags agents,vscode -count=1 -timeout 30m -v -run TestVSCode ./e2e/agents'

cover:
	@scripts/coverage.sh $(filter-out cli e2e,$(MODULES))

fuzz:
	@scripts/fuzz.sh $(or $(FUZZTIME),10s)

lint:
	go vet -tags agents work
	$(GOLANGCI_LINT) run --build-tags agents $(MODULES:%=./%/...)
	npm ci --prefix .ci/typescript --no-audit --no-fund --silent
	.ci/typescript/node_modules/.bin/tsc --noEmit -p tsconfig.json

tidy:
	@for module in $(MODULES); do GOWORK=off go -C $$module mod tidy || exit; done

bench:
	@$(MAKE) --no-print-directory install PREFIX="$(CURDIR)"
	$(BUILT) go test -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 60m -p 1 ./e2e/bench ./e2e/lessons ./redact

dist:
	scripts/dist.sh $(or $(VERSION),dev) $(PLATFORMS)
