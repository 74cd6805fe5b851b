package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

const trackingPrefix = "refs/remotes/"

// Refs maps the full names of refs to their ids.
type Refs map[string]string

// ReadRefs returns the refs under the prefixes, or the remote-tracking ones if none is given.
func ReadRefs(ctx context.Context, runner git.Runner, prefixes ...string) (Refs, error) {
	if len(prefixes) == 0 {
		prefixes = []string{trackingPrefix}
	}
	out, err := runner.Output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, prefixes...)...)
	refs := Refs{}
	for line := range strings.Lines(string(out)) {
		if f := strings.Fields(line); len(f) == 2 {
			refs[f[0]] = f[1]
		}
	}
	return refs, err
}

// Pushed returns, for each remote, the pre-push input of the pushes since the
// remote-tracking refs were as in before. Tags and pushes to a URL leave no
// trace in those, so they are read off commands: each is a remote, then refspecs.
func Pushed(ctx context.Context, runner git.Runner, before Refs, commands [][]string) (map[string]string, error) {
	after, err := ReadRefs(ctx, runner)
	if err != nil || (len(commands) == 0 && maps.Equal(before, after)) {
		return nil, err
	}
	names, err := runner.Line(ctx, "remote")
	if err != nil {
		return nil, err
	}
	p := pushes{runner: runner, remotes: strings.Fields(names), updates: map[string]string{}}
	p.local, err = ReadRefs(ctx, runner, "refs/heads/", "refs/tags/")
	if err != nil {
		return nil, err
	}
	for _, ref := range slices.Sorted(maps.Keys(after)) {
		if after[ref] != before[ref] && p.movedByPush(ctx, ref) {
			p.tracked(ref, before[ref], after[ref])
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(before)) {
		if after[ref] == "" && len(commands) > 0 {
			p.tracked(ref, before[ref], "")
		}
	}
	for _, command := range commands {
		p.untracked(ctx, cmp.Or(command[0], "origin"), command[1:])
	}
	return p.updates, nil
}

type pushes struct {
	runner  git.Runner
	remotes []string
	local   Refs
	updates map[string]string
}

func (p pushes) add(remote, localRef, id, remoteRef, old string) {
	zero := strings.Repeat("0", max(len(id), len(old)))
	p.updates[remote] += fmt.Sprintf("%s %s %s %s\n", localRef, cmp.Or(id, zero), remoteRef, cmp.Or(old, zero))
}

func (p pushes) movedByPush(ctx context.Context, ref string) bool {
	action, _ := p.runner.Line(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=1", "--format=%gs", ref, "--")
	return action == "update by push"
}

func (p pushes) tracked(ref, old, id string) {
	for _, remote := range p.remotes {
		branch, ok := strings.CutPrefix(ref, trackingPrefix+remote+"/")
		if !ok {
			continue
		}
		remoteRef := "refs/heads/" + branch
		localRef := cmp.Or(id, "(delete)")
		if id != "" && p.local[remoteRef] == id {
			localRef = remoteRef
		}
		p.add(remote, localRef, id, remoteRef, old)
		return
	}
}

func (p pushes) untracked(ctx context.Context, remote string, specs []string) {
	isURL := !slices.Contains(p.remotes, remote)
	if isURL && len(specs) == 0 {
		specs = []string{"HEAD"}
	}
	for _, spec := range specs {
		source, target, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		for _, ref := range slices.Sorted(maps.Keys(p.local)) {
			if tag, ok := strings.CutPrefix(ref, "refs/tags/"); ok && (spec == "--tags" || source == tag || source == ref) {
				p.add(remote, ref, p.local[ref], ref, "")
				source = ""
			}
		}
		if !isURL || source == "" || spec == "--tags" {
			continue
		}
		if ids, _ := Resolve(ctx, p.runner, []string{source}); ids[0] != "" {
			p.add(remote, source, ids[0], "refs/heads/"+strings.TrimPrefix(cmp.Or(target, source), "refs/heads/"), "")
		}
	}
}
