package team_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team"
	"github.com/trace/trace/tracecore/workspace"
)

// Build a verifier from the keys that you trust, state a policy, and verify a range.
func Example() {
	ctx := context.Background()
	dir, env := repositoryWithTwoUnrecordedCommits()
	defer os.RemoveAll(dir)

	keys, err := sign.ParsePublicKeys([]byte("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"))
	check(err)
	verifier, err := team.NewVerifier(keys...)
	check(err)

	policy := team.Policy{
		NoAI:   []string{"crypto/"},
		Exempt: []team.Exemption{{Author: "dependabot[bot]", Paths: []string{"go.mod"}}},
	}

	w, err := workspace.Open(ctx, dir, env)
	check(err)
	result, err := verifier.Verify(ctx, w, team.Range{Base: "HEAD~2", Tip: "HEAD"}, policy, time.Now())
	check(err)

	fmt.Println("passed:", result.Passed)
	for _, commit := range result.Commits {
		fmt.Println(commit.Status, "-", commit.Subject, "-", commit.Findings[0].Cause)
	}
	// Output:
	// passed: false
	// exempt - Bump a module - it passes only by the exemption for its author, dependabot[bot] <bot@example.com>, in go.mod
	// failed - Edit on the web - it has no record, and no signed record holds line 1 of main.go
}

func repositoryWithTwoUnrecordedCommits() (dir string, env []string) {
	dir, err := os.MkdirTemp("", "team-example")
	check(err)
	env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "no-home"), "GIT_CONFIG_NOSYSTEM=1"}
	script := exec.Command("sh", "-ec", `
		git init -q && git config user.name Dev && git config user.email dev@example.com
		git commit -q --allow-empty -m Start
		echo 'require example.com/a v1.0.1' > go.mod && git add . && git commit -qm 'Bump a module' --author 'dependabot[bot] <bot@example.com>'
		echo 'package main' > main.go && git add . && git commit -qm 'Edit on the web'`)
	script.Dir = dir
	script.Env = env
	check(script.Run())
	return dir, env
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
