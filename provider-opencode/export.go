package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
)

const exportTimeLimit = 2 * time.Minute

// Export runs OpenCode only for the sessions that the plugin did not hand over whole.
func (p provider) Export(ctx context.Context, transcript agent.Transcript, env tracecore.Env, dir string) error {
	if transcript.Session.ID == "" {
		return nil
	}
	// The agent's own push comes in mid-turn, just after a handover.
	running, _, _ := p.InShell(env)
	env = env.Without(p.configVariable())
	major := sync.OnceValues(func() (int, error) { return p.majorVersion(ctx, []string{p.Name}, env) })
	transcript.Sources = native.Named(transcript.Sources, agent.KeptSource, "") // Earlier exports are stale.
	tried := map[string]bool{}
	var failures error
	for { // An export can name further children.
		wanted, err := incomplete(ctx, transcript, running == transcript.Session.ID)
		wanted = slices.DeleteFunc(wanted, func(id string) bool { return tried[id] })
		if err != nil || len(wanted) == 0 {
			return errors.Join(failures, err)
		}
		version, err := major()
		if err != nil {
			return fmt.Errorf("exporting the session needs %s on PATH: %w", p.Name, err)
		}
		for _, id := range wanted {
			tried[id] = true
			source := agent.Source{Name: exportPrefix + id + exportSuffix}
			source.Path = filepath.Join(dir, source.Name)
			if err := p.export(ctx, version, id, env, source.Path); err != nil {
				failures = errors.Join(failures, fmt.Errorf("exporting %s session %s: %w", p.Title, id, err))
			} else {
				transcript.Sources = append(transcript.Sources, source)
			}
		}
	}
}

// incomplete lists the sessions whose messages are not all at hand.
func incomplete(ctx context.Context, transcript agent.Transcript, midTurn bool) ([]string, error) {
	x, err := buildIndex(ctx, transcript, &agent.Summary{})
	if err != nil {
		return nil, err
	}
	defer x.close()
	created := x.session(x.root).created()
	for _, child := range x.started {
		if !child.at.Before(created) { // A fork's parent keeps its own children.
			x.session(child.id)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(x.sessions)), func(id string) bool {
		c := x.sessions[id]
		whole := c.exported || (len(c.messages) > 0 && !c.startsLate() && (midTurn || !c.busy))
		return whole || !isSessionID(id)
	}), nil
}

// isSessionID keeps text from a transcript out of flags and other folders.
func isSessionID(id string) bool {
	return strings.HasPrefix(id, "ses") && !strings.ContainsFunc(id, func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-", r)
	})
}

// export writes to a file, because both versions cut their output on a pipe.
func (p provider) export(ctx context.Context, major int, id string, env tracecore.Env, path string) error {
	ctx, cancel := context.WithTimeout(ctx, exportTimeLimit)
	defer cancel()
	argv := []string{p.Name, "export", "--pure", id}
	if major >= 2 {
		argv = []string{p.Name, "session", "export", "--standalone", id}
	}
	// Away from the project, OpenCode does not load its plugins.
	dir := filepath.Dir(path)
	cmd, err := command(ctx, argv, env.With("PWD="+dir))
	if err = cmp.Or(err, os.MkdirAll(dir, files.PrivateDir)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, files.PrivateFile)
	if err != nil {
		return err
	}
	cmd.Dir = dir
	cmd.Stdout = file
	if err := errors.Join(cmd.Run(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
