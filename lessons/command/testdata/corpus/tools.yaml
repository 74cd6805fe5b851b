# The diagnostics that golangci-lint, go, eslint, tsc, npm, pnpm, ruff, mypy, pytest, uv, shellcheck, cargo, git and the shell
# gave for our own scratch projects, without their help texts. The counts of sessions are made up, and "lesson" is model-labelled.
- name: errcheck
  sessions: 18
  lesson: "errcheck"
  steps:
  - file: "store.go"
    new: "package shop\n\nimport \"os\"\n\n// Clear removes the cart.\nfunc Clear() {\n\tos.Remove(\"cart\")\n}\n"
  - run: "make lint 2>&1 | tail -20"
    output: |2-
      golangci-lint run
      store.go:7:11: Error return value of `os.Remove` is not checked (errcheck)
      	os.Remove("cart")
      	         ^
      1 issues:
      * errcheck: 1
      make: *** [Makefile:2: lint] Error 1
  - file: "store.go"
    old: "\tos.Remove(\"cart\")"
    new: "\t_ = os.Remove(\"cart\")"
  - run: "make lint"
    output: |2-
      golangci-lint run
      0 issues.
- name: revive, in a chain
  sessions: 12
  lesson: "revive/exported"
  steps:
  - file: "cart.go"
    new: "package shop\n\nfunc Total() int { return 1 }\n"
  - run: "go build ./... && golangci-lint run && go test ."
    status: 1
    output: |2-
      cart.go:3:1: exported: exported function Total should have comment or be unexported (revive)
      func Total() int { return 1 }
      ^
      1 issues:
      * revive: 1
  - file: "cart.go"
    old: "func Total"
    new: "// Total sums the cart.\nfunc Total"
  - run: "golangci-lint run"
    output: "0 issues."
- name: go vet
  sessions: 3
  steps:
  - file: "log.go"
    new: "package shop\n\nimport \"fmt\"\n\n// Say prints.\nfunc Say() { fmt.Printf(\"%d\\n\", \"x\") }\n"
  - run: "go vet ./..."
    status: 1
    output: "log.go:6:26: fmt.Printf format %d has arg \"x\" of wrong type string"
  - file: "log.go"
    old: "%d"
    new: "%s"
  - run: "go vet ./..."
- name: a Go compile error
  sessions: 25
  steps:
  - file: "b.go"
    new: "package shop\n\nimport \"os\"\n\nvar n int = size(\"x\")\n"
  - run: "go build ./..."
    status: 1
    output: |2-
      # shop
      ./b.go:3:8: "os" imported and not used
      ./b.go:5:13: undefined: size
  - run: "golangci-lint run"
    status: 1
    output: |2-
      a.go:1: : # shop
      ./b.go:3:8: "os" imported and not used
      ./b.go:5:13: undefined: size (typecheck)
      // Package shop sells.
      1 issues:
      * typecheck: 1
  - file: "b.go"
    old: "import \"os\"\n\nvar n int = size(\"x\")"
    new: "// N counts.\nvar N = 1"
  - run: "go build ./..."
- name: a failing Go test
  sessions: 20
  steps:
  - file: "b_test.go"
    new: "package shop\n\nimport \"testing\"\n\nfunc TestN(t *testing.T) {\n\tt.Errorf(\"name is required (empty)\")\n}\n\nfunc TestM(t *testing.T) {}\n"
  - run: "go test ."
    status: 1
    output: |2-
      --- FAIL: TestN (0.00s)
          b_test.go:6: name is required (empty)
      FAIL
      FAIL	shop	0.009s
      FAIL
  - run: "go test -run TestM ."
    output: "ok  \tshop\t(cached)"
  - run: "go test . 2>&1 | tail"
    output: |2-
      --- FAIL: TestN (0.00s)
          b_test.go:6: name is required (empty)
      FAIL
      FAIL	shop	0.007s
      FAIL
  - run: "go test -count=1 -run TestM . 2>&1 | tail"
    output: "ok  \tshop\t0.003s"
  - file: "b_test.go"
    old: "t.Errorf"
    new: "t.Logf"
  - run: "go test ."
    output: "ok  \tshop\t(cached)"
- name: a build tag
  sessions: 4
  lesson: "-tags"
  steps:
  - run: "go test ./it"
    status: 1
    output: |2-
      # shop/it
      package shop/it: build constraints exclude all Go files in /p/it
      FAIL	shop/it [setup failed]
      FAIL
  - run: "grep -rn \"go:build\" it"
    output: "it/it_test.go:1://go:build integration"
  - run: "go test -tags integration ./it"
    output: "ok  \tshop/it\t(cached)"
- name: a target
  sessions: 5
  lesson: "make check"
  steps:
  - run: "make test"
    status: 2
    output: "make: *** No rule to make target 'test'.  Stop."
  - run: "cat Makefile"
    output: |2-
      lint:
      	golangci-lint run
      check:
      	go test ./...
  - run: "make check"
    output: |2-
      go test ./...
      ok  	shop	(cached)
- name: a flag that is gone
  sessions: 3
  lesson: "--out-format"
  steps:
  - run: "golangci-lint run --out-format=line-number"
    status: 3
    output: |2-
      Error: unknown flag: --out-format
      The command is terminated due to an error: unknown flag: --out-format
  - run: "golangci-lint run --help | head -5"
    output: "Usage:"
  - run: "golangci-lint run"
    output: "0 issues."
- name: a wrong package
  sessions: 8
  steps:
  - run: "go test ./store/..."
    status: 1
    output: |2-
      # ./store/...
      pattern ./store/...: lstat ./store/: no such file or directory
      FAIL	./store/... [setup failed]
      FAIL
  - run: "ls"
    output: |2-
      Makefile
      a.go
      b.go
      cart.go
      go.mod
      it
      log.go
      store.go
      tools
  - run: "go test ./..."
    output: "?   \tshop\t[no test files]"
- name: a slip of the finger
  sessions: 1
  steps:
  - run: "go tset ./..."
    status: 2
    output: |2-
      go tset: unknown command
  - run: "go test ./..."
    output: "?   \tshop\t[no test files]"
  - run: "go vet -al ./..."
    status: 2
    output: |2-
      flag provided but not defined: -al
  - run: "go vet ./..."
- name: reading
  sessions: 60
  steps:
  - run: "grep -rn \"required\" .  --include=*.go"
    status: 1
  - run: "git diff | head -20"
  - run: "git log --oneline | grep -i error"
    status: 1
  - run: "go doc . ErrLocked | grep -i denied"
    output: "var ErrLocked = errors.New(\"permission denied\")"
  - run: "go doc -short . ErrLocked 2>&1 | head -3"
    output: "var ErrLocked = errors.New(\"permission denied\")"
  - run: "cat missing.go"
    status: 1
    output: "cat: missing.go: No such file or directory"
  - run: "which docker"
    status: 1
  - run: "docker --version"
    status: 127
    output: "bash: line 1: docker: command not found"
  - run: "go version"
    output: "go version go1.26"
- name: npm in a pnpm workspace
  sessions: 9
  lesson: "`pnpm`, not `npm`"
  steps:
  - run: "npm install"
    status: 1
    output: |2-
      npm error code EUNSUPPORTEDPROTOCOL
      npm error Unsupported URL Type "workspace:": workspace:*
  - run: "ls"
    output: |2-
      eslint.config.js
      package.json
      packages
      pnpm-workspace.yaml
      src
      tsconfig.json
  - run: "pnpm install"
    output: |2-
      Scope: all 2 workspace projects
      Already up to date

      dependencies:
      + ui 1.0.0 <- packages/ui

      Done in 1.8s using pnpm v9.15.9
- name: no-explicit-any
  sessions: 22
  lesson: "no-explicit-any"
  steps:
  - file: "src/api.ts"
    new: "export function load(body: any) {\n  return body;\n}\n"
  - run: "pnpm lint"
    status: 1
    output: |2-

      > web@ lint /p
      > eslint src


      /p/src/api.ts
        1:28  error  Unexpected any. Specify a different type  @typescript-eslint/no-explicit-any

      ✖ 1 problem (1 error, 0 warnings)

       ELIFECYCLE  Command failed with exit code 1.
  - file: "src/api.ts"
    old: "body: any"
    new: "body: unknown"
- name: prefer-const, in a commit hook
  sessions: 4
  lesson: "prefer-const"
  steps:
  - file: "src/n.ts"
    new: "let n = 1;\nexport default n;\n"
  - run: "git add -A && git commit -m \"Add n\""
    status: 1
    output: |2-

      /p/src/n.ts
        1:5  error  'n' is never reassigned. Use 'const' instead  prefer-const

      ✖ 1 problem (1 error, 0 warnings)
        1 error and 0 warnings potentially fixable with the `--fix` option.
  - file: "src/n.ts"
    old: "let n"
    new: "const n"
  - run: "git add -A && git commit -m \"Add n\""
    output: |2-
      [main 6e0c54d] Add n
       3 files changed, 20 insertions(+)
       create mode 100644 pnpm-lock.yaml
       create mode 100644 src/api.ts
       create mode 100644 src/n.ts
- name: a type error
  sessions: 25
  steps:
  - file: "src/t.ts"
    new: "import x from \"./gone\";\nexport const n: number = \"1\";\n"
  - run: "npx tsc --noEmit"
    status: 2
    output: |2-
      src/t.ts(1,15): error TS2307: Cannot find module './gone' or its corresponding type declarations.
      src/t.ts(2,14): error TS2322: Type 'string' is not assignable to type 'number'.
  - run: "npx tsc --noEmit 2>&1 | head"
    output: |2-
      src/t.ts(1,15): error TS2307: Cannot find module './gone' or its corresponding type declarations.
      src/t.ts(2,14): error TS2322: Type 'string' is not assignable to type 'number'.
  - run: "npx tsc --noEmit --skipLibCheck 2>&1 | grep other.ts"
    status: 1
  - file: "src/t.ts"
    new: "export const n = 1;\n"
- name: a local program
  sessions: 4
  lesson: "npx tsc"
  steps:
  - run: "tsc --noEmit"
    status: 127
    output: "bash: line 1: tsc: command not found"
  - run: "npx tsc --noEmit"
- name: a script
  sessions: 4
  lesson: "test:unit"
  steps:
  - run: "npm test 2>&1 | tail -8"
    output: |2-
      npm error Missing script: "test"
  - run: "cat package.json | head -c 80"
    output: "{\"name\": \"web\", \"type\": \"module\", \"scripts\": {\"lint\": \"eslint src\", \"typecheck\":"
  - run: "npm run test:unit 2>&1 | tail -8"
    output: |2-
      # tests 0
      # suites 0
      # pass 0
      # fail 0
      # cancelled 0
      # skipped 0
      # todo 0
      # duration_ms 80.567826
- name: a folder
  sessions: 3
  lesson: "cd packages/ui"
  steps:
  - run: "npm run storybook"
    status: 1
    output: |2-
      npm error Missing script: "storybook"
  - run: "cd packages/ui && npm run storybook"
    output: |2-

      > ui@1.0.0 storybook
      > echo built

      built
- name: a scratch script
  sessions: 10
  steps:
  - run: "node -e \"require('left')\" 2>&1 | head -6"
    output: |2-
      node:internal/modules/cjs/loader:1433
        throw err;
        ^

      Error: Cannot find module 'left'
      Require stack:
  - run: "node --input-type=module -e \"console.log(1)\""
    output: "1"
  - run: "node build.js 2>&1 | head -6"
    output: |2-
      node:internal/modules/cjs/loader:1433
        throw err;
        ^

      Error: Cannot find module '/p/build.js'
          at Module._resolveFilename (node:internal/modules/cjs/loader:1430:15)
  - run: "node --version"
    output: "v22.22.3"
- name: B904
  sessions: 14
  lesson: "B904"
  steps:
  - file: "app/load.py"
    new: "def load(s):\n    try:\n        return int(s)\n    except ValueError:\n        raise KeyError(s)\n"
  - run: "ruff check ."
    status: 1
    output: |2-
      B904 Within an `except` clause, raise exceptions with `raise ... from err` or `raise ... from None` to distinguish them from errors in exception handling
       --> app/load.py:5:9
        |
      3 |         return int(s)
      4 |     except ValueError:
      5 |         raise KeyError(s)
        |         ^^^^^^^^^^^^^^^^^

      Found 1 error.
  - file: "app/load.py"
    old: "raise KeyError(s)"
    new: "raise KeyError(s) from None"
  - run: "ruff check ."
    output: "All checks passed!"
- name: F401
  sessions: 6
  lesson: "F401"
  steps:
  - file: "app/io.py"
    new: "import os\n"
  - run: "ruff check app; echo \"exit $?\""
    output: |2-
      F401 [*] `os` imported but unused
       --> app/io.py:1:8
        |
      1 | import os
        |        ^^
      help: Remove unused import: `os`
        |
        - import os
        |

      Found 1 error.
      [*] 1 fixable with the `--fix` option.
      exit 1
  - run: "ruff check --fix app"
    output: "Found 1 error (1 fixed, 0 remaining)."
- name: a rule broken once
  sessions: 1
  steps:
  - file: "app/e.py"
    new: "def f(a=[]):\n    return a\n"
  - run: "ruff check --output-format concise ."
    status: 1
    output: |2-
      app/e.py:1:9: B006 Do not use mutable data structures for argument defaults
      Found 1 error.
      No fixes available (1 hidden fix can be enabled with the `--unsafe-fixes` option).
  - file: "app/e.py"
    old: "a=[]"
    new: "a=()"
- name: an unfinished file
  sessions: 8
  steps:
  - file: "app/u.py"
    new: "print(name)\n"
  - run: "ruff check ."
    status: 1
    output: |2-
      F821 Undefined name `name`
       --> app/u.py:1:7
        |
      1 | print(name)
        |       ^^^^

      Found 1 error.
  - file: "app/u.py"
    old: "name"
    new: "1"
- name: a mypy error
  sessions: 8
  steps:
  - file: "app/m.py"
    new: "n: int = \"1\"\n"
  - run: "mypy app/m.py"
    status: 1
    output: |2-
      app/m.py:1: error: Incompatible types in assignment (expression has type "str", variable has type "int")  [assignment]
      Found 1 error in 1 file (checked 1 source file)
  - file: "app/m.py"
    old: "\"1\""
    new: "1"
- name: python
  sessions: 11
  lesson: "`python3`"
  steps:
  - run: "timeout 60 python gen.py"
    status: 127
    output: "timeout: failed to run command ‘python’: No such file or directory"
  - run: "timeout 60 python3 gen.py"
    output: "done"
- name: pytest
  sessions: 7
  lesson: "uv run"
  steps:
  - run: "pytest tests -q 2>&1 | tail -5"
    output: "bash: line 1: pytest: command not found"
  - run: "python3 -m pytest tests -q"
    status: 1
    output: "python3: No module named pytest"
  - run: "uv run --no-sync pytest tests -q 2>&1 | tail -5"
    output: |2-
      .                                                                        [100%]
      1 passed in 0.02s
- name: a failing pytest
  sessions: 20
  steps:
  - file: "tests/test_b.py"
    new: "def test_b():\n    raise ValueError(\"token is required\")\n"
  - run: "uv run --no-sync pytest -q 2>&1 | tail -4"
    output: |2-
      tests/test_b.py:2: ValueError
      =========================== short test summary info ============================
      FAILED tests/test_b.py::test_b - ValueError: token is required
      1 failed, 1 passed in 0.07s
  - run: "uv run --no-sync pytest -q -k test_a 2>&1 | tail -4"
    output: |2-
      .                                                                        [100%]
      1 passed, 1 deselected in 0.02s
  - run: "uv run --no-sync pytest -q --tb=short"
    status: 1
    output: |2-
      .F                                                                       [100%]
      =================================== FAILURES ===================================
      ____________________________________ test_b ____________________________________
      tests/test_b.py:2: in test_b
          raise ValueError("token is required")
      E   ValueError: token is required
      =========================== short test summary info ============================
      FAILED tests/test_b.py::test_b - ValueError: token is required
      1 failed, 1 passed in 0.05s
  - run: "uv run --no-sync pytest -q --tb=short --ignore tests/test_b.py"
    output: |2-
      .                                                                        [100%]
      1 passed in 0.02s
  - file: "tests/test_b.py"
    old: "raise ValueError"
    new: "print"
- name: a variable
  sessions: 3
  lesson: "APP_ENV"
  steps:
  - run: "python3 manage.py migrate"
    status: 1
    output: |2-
      Traceback (most recent call last):
        File "/p/manage.py", line 2, in <module>
          print(os.environ["APP_ENV"][:0] + "migrated")
                ~~~~~~~~~~^^^^^^^^^^^
        File "<frozen os>", line 679, in __getitem__
      KeyError: 'APP_ENV'
  - run: "APP_ENV=dev python3 manage.py migrate"
    output: "migrated"
- name: another script
  sessions: 10
  steps:
  - run: "python3 -c \"import yaml_x\""
    status: 1
    output: |2-
      Traceback (most recent call last):
        File "<string>", line 1, in <module>
      ModuleNotFoundError: No module named 'yaml_x'
  - run: "python3 - <<EOF\nprint(1)\nEOF"
    output: "1"
  - run: "python3 tools/gen.py"
    status: 2
    output: "python3: can't open file '/p/tools/gen.py': [Errno 2] No such file or directory"
  - run: "python3 -u gen.py"
    output: "done"
- name: SC2086
  sessions: 3
  lesson: "SC2086"
  steps:
  - file: "run.sh"
    new: "#!/bin/sh\nrm $1\n"
  - run: "shellcheck run.sh"
    status: 1
    output: |2-

      In run.sh line 2:
      rm $1
         ^-- SC2086 (info): Double quote to prevent globbing and word splitting.

      Did you mean:
      rm "$1"
  - file: "run.sh"
    old: "$1"
    new: "\"$1\""
- name: clippy
  sessions: 5
  lesson: "needless_return"
  steps:
  - file: "src/lib.rs"
    new: "pub fn one() -> i32 {\n    return 1;\n}\n"
  - run: "cargo clippy -- -D warnings"
    status: 101
    output: |2-
          Checking calc v0.1.0 (/p)
      error: unneeded `return` statement
       --> src/lib.rs:2:5
        |
      2 |     return 1;
        |     ^^^^^^^^
        |
        = help: for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#needless_return
        = note: `-D clippy::needless-return` implied by `-D warnings`
      help: remove `return`
        |
      2 -     return 1;
      2 +     1
        |

      error: could not compile `calc` (lib) due to 1 previous error
  - file: "src/lib.rs"
    old: "return 1;"
    new: "1"
- name: a Rust compile error
  sessions: 12
  steps:
  - file: "src/lib.rs"
    old: "    1"
    new: "    \"1\""
  - run: "cargo check 2>&1 | tail -20"
    output: |2-
          Checking calc v0.1.0 (/p)
      error[E0308]: mismatched types
       --> src/lib.rs:2:5
        |
      1 | pub fn one() -> i32 {
        |                 --- expected `i32` because of return type
      2 |     "1"
        |     ^^^ expected `i32`, found `&str`

      error: could not compile `calc` (lib) due to 1 previous error
  - file: "src/lib.rs"
    old: "\"1\""
    new: "1"
  - run: "cargo check"
    output: |2-
          Checking calc v0.1.0 (/p)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.11s
- name: a feature
  sessions: 3
  lesson: "--features"
  steps:
  - run: "cargo check --bin calc"
    status: 101
    output: |2-
      error: target `calc` in package `calc` requires the features: `cli`
  - run: "cargo check --bin calc --features cli"
    output: |2-
          Checking calc v0.1.0 (/p)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.20s
- name: a first push
  sessions: 6
  lesson: "--set-upstream"
  steps:
  - run: "git push"
    status: 128
    output: |2-
      fatal: The current branch topic has no upstream branch.

          git push --set-upstream origin topic
  - run: "git push --set-upstream origin topic"
    output: |2-
      To ../remote.git
       * [new branch]      topic -> topic
      branch 'topic' set up to track 'origin/topic'.
- name: a branch that is new, and one that is not
  sessions: 6
  steps:
  - run: "git checkout feature"
    status: 1
    output: "error: pathspec 'feature' did not match any file(s) known to git"
  - run: "git checkout -b feature"
    output: "Switched to a new branch 'feature'"
  - run: "git checkout -b topic"
    status: 128
    output: "fatal: a branch named 'topic' already exists"
  - run: "git checkout topic"
    output: |2-
      Switched to branch 'topic'
      Your branch is up to date with 'origin/topic'.
- name: nothing staged
  sessions: 6
  steps:
  - run: "git commit -m \"Change a\""
    status: 1
    output: |2-
      On branch topic
      Your branch is up to date with 'origin/topic'.

      Changes not staged for commit:
      	modified:   a.txt

      no changes added to commit (use "git add" and/or "git commit -a")
  - run: "git add a.txt"
  - run: "git commit -m \"Change a\""
    output: |2-
      [topic 2515cb6] Change a
       1 file changed, 1 insertion(+)
- name: a rejected push
  sessions: 5
  steps:
  - run: "git push"
    status: 1
    output: |2-
      To ../remote.git
       ! [rejected]        topic -> topic (non-fast-forward)
      error: failed to push some refs to '../remote.git'
  - run: "git pull --rebase"
    output: |2-
      Rebasing (1/1)


      Successfully rebased and updated refs/heads/topic.
  - run: "git push"
    output: |2-
      To ../remote.git
         2515cb6..fb571ce  topic -> topic
- name: changes in the way
  sessions: 5
  steps:
  - run: "git checkout main"
    status: 1
    output: |2-
      error: Your local changes to the following files would be overwritten by checkout:
      	a.txt
      Aborting
  - run: "git stash"
    output: "Saved working directory and index state WIP on topic: fb571ce c"
  - run: "git checkout main"
    output: |2-
      Switched to branch 'main'
      Your branch is up to date with 'origin/main'.
- name: an ignored file
  sessions: 3
  steps:
  - run: "git add dist/x"
    status: 1
    output: |2-
      The following paths are ignored by one of your .gitignore files:
      dist
  - run: "git add -f dist/x"
- name: a folder in the way
  sessions: 5
  steps:
  - run: "mkdir a/b/c"
    status: 1
    output: "mkdir: cannot create directory ‘a/b/c’: No such file or directory"
  - run: "mkdir -p a/b/c"
  - run: "cp a z"
    status: 1
    output: "cp: -r not specified; omitting directory 'a'"
  - run: "cp -r a z"
  - run: "rm z"
    status: 1
    output: "rm: cannot remove 'z': Is a directory"
  - run: "rm -r z"
- name: a script that is new
  sessions: 4
  steps:
  - file: "go.sh"
    new: "#!/bin/sh\necho hi\n"
  - run: "./go.sh"
    status: 126
    output: "bash: line 1: ./go.sh: Permission denied"
  - run: "chmod +x go.sh"
  - run: "./go.sh"
    output: "hi"
- name: no network
  sessions: 3
  steps:
  - run: "git ls-remote https://example.test/a.git"
    status: 128
    output: "fatal: unable to access 'https://example.test/a.git/': Could not resolve host: example.test"
  - run: "git ls-remote --heads origin"
    output: |2-
      cdfbb84da74a4a3fc55d2c960454dea63b5de43b	refs/heads/main
      fb571ce4ec796a459d0ee3c353aca410b4471ff0	refs/heads/topic
- name: a script in the making
  sessions: 3
  steps:
  - {file: report.py, new: "import argparse\n"}
  - {run: python3 report.py --limit 3, status: 2, output: "report.py: error: unrecognized arguments: --limit 3"}
  - {run: python3 report.py}
  - {run: "cat > s.sh <<'EOF'\necho hi\nEOF"}
  - {run: ./s.sh, status: 126, output: "/bin/bash: line 1: ./s.sh: Permission denied"}
  - {run: bash ./s.sh}
  - {run: "python3 - <<'EOF'\nraise KeyError('id is required')\nEOF", status: 1, output: "KeyError: 'id is required'"}
  - {run: "python3 -u - <<'EOF'\nprint(1)\nEOF"}
- name: the state of a checkout
  sessions: 3
  steps:
  - {run: git switch w, status: 128, output: "fatal: invalid reference: w"}
  - {run: git switch -c w}
  - {run: git rm r.txt, status: 1, output: "error: the following file has changes staged in the index:"}
  - {run: git rm --cached r.txt}
  - {run: ln -s a b, status: 1, output: "ln: failed to create symbolic link 'b': File exists"}
  - {run: ln -sf a b}
- name: a flag of another system
  sessions: 2
  lesson: "`-d`, not `-v-1d`"
  steps:
  - {run: date -v-1d +%F, status: 1, output: "date: invalid option -- 'v'"}
  - {run: date -d yesterday +%F}
- name: a rule that is mended from the shell
  sessions: 2
  lesson: F841
  steps:
  - {file: app/n.py, new: "def f():\n    unused = 1\n"}
  - {run: ruff check --output-format concise, status: 1, output: "app/n.py:2:5: F841 Local variable `unused` is assigned to but never used"}
  - {run: sed -i /unused/d app/n.py}
- name: a failure that is hidden, and not mended
  sessions: 3
  steps:
  - {run: npm test, status: 1, output: "Error: expected 2, got 3"}
  - {run: npm test -- --bail || true, output: "Error: expected 2, got 3"}
  - {run: DEBUG=1 npm test 2>&1 | head -1, output: "> a@1.0.0 test"}
  - {run: make bad, status: 2, output: "make: *** [Makefile:4: bad] Error 1"}
  - {run: make -n bad, output: "false"}
- name: a script that crashes
  sessions: 3
  steps:
  - {run: python3 tools/crash.py, status: 1, output: "Traceback (most recent call last):\nKeyError: 'id'"}
  - {run: python3 tools/crash.py --ok}
