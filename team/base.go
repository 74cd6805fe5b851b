package team

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// Files that are read from the base of a range, so that the range cannot change its own rules.
const (
	PolicyFile  = ".chainloop/policy.yml"
	SignersFile = ".chainloop/allowed_signers"
)

// maxRulesSize bounds each of those files.
const maxRulesSize = 1 << 20

// PolicyAt reads the policy of a commit. Without the file, or for "", it is the zero policy.
func PolicyAt(ctx context.Context, w workspace.Workspace, base string) (Policy, error) {
	data, err := readAt(ctx, w, base, PolicyFile)
	if err == nil && data == nil {
		data, err = readAt(ctx, w, base, strings.TrimSuffix(PolicyFile, "yml")+"yaml")
	}
	var policy Policy
	if err == nil {
		policy, err = parsePolicy(data)
	}
	if err != nil {
		return Policy{}, fmt.Errorf("%s at %.12s: %w", PolicyFile, base, err)
	}
	return policy, nil
}

// SignersAt reads the keys that a commit lists. Without the file, or for "", there are none.
func SignersAt(ctx context.Context, w workspace.Workspace, base string) ([]sign.Key, error) {
	data, err := readAt(ctx, w, base, SignersFile)
	var keys []sign.Key
	if err == nil && data != nil {
		keys, err = sign.ParseAllowedSigners(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s at %.12s: %w", SignersFile, base, err)
	}
	return keys, nil
}

// readAt gives nil only for a file that the tree does not list: a partial clone may just lack its content.
func readAt(ctx context.Context, w workspace.Workspace, commit, path string) ([]byte, error) {
	if commit == "" {
		return nil, nil
	}
	listed, err := offline(w).Line(ctx, "ls-tree", "--long", "--full-tree", "--end-of-options", commit, path)
	if err != nil && ctx.Err() == nil {
		return nil, errors.New("its content is missing from this clone: " + wholeHistoryHint)
	}
	if err != nil || listed == "" {
		return nil, err
	}
	if !strings.HasPrefix(listed, "100") {
		return nil, errors.New("it is not a regular file")
	}
	fields := strings.Fields(listed)
	blob := fields[2]
	if size, _ := strconv.Atoi(fields[3]); size > maxRulesSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxRulesSize>>20)
	}
	data, err := offline(w).Output(ctx, "cat-file", "blob", blob)
	if err != nil && ctx.Err() == nil {
		return nil, errors.New("its content is missing from this clone: " + wholeHistoryHint)
	}
	return data, err
}

// offline sees objects as they are stored, and asks no remote for any.
func offline(w workspace.Workspace) git.Runner {
	return w.Git().With("GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}
