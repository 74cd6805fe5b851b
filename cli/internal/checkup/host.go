package checkup

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// The oldest git that has every option that we use.
const oldestGitMajor, oldestGitMinor = 2, 31

const maxSignersSize = 1 << 20

func checkGit(ctx context.Context, w workspace.Workspace) []agent.Problem {
	fix := fmt.Sprintf("Install git %d.%d or later.", oldestGitMajor, oldestGitMinor)
	line, err := w.Git().Line(ctx, "version")
	if err != nil {
		return problem(err.Error()+".", fix)
	}
	var major, minor int
	_, err = fmt.Sscanf(line, "git version %d.%d", &major, &minor)
	if err == nil && slices.Compare([]int{major, minor}, []int{oldestGitMajor, oldestGitMinor}) < 0 {
		return problem(fmt.Sprintf("Git %d.%d is too old: commits may go unrecorded, and sharing fails.", major, minor), fix)
	}
	return nil
}

func checkRefusal(ctx context.Context, w workspace.Workspace) []agent.Problem {
	remote, err := share.Remote(ctx, w)
	if err != nil || w.Config.Share == config.ShareNothing {
		return nil
	}
	refusal := share.Outbox{Workspace: w, Remote: remote}.Refusal()
	if refusal == nil {
		return nil
	}
	return problem(fmt.Sprintf("Your code reaches %s, but the records do not: %v.", remote, refusal), "To share them, "+refusal.WayOut()+"; then run trace sync.")
}

func checkSigners(w workspace.Workspace) (problems []agent.Problem) {
	data, _ := files.ReadLimited(filepath.Join(w.Root, team.SignersFile), maxSignersSize)
	for _, reason := range sign.UnusableSigners(data) {
		problems = append(problems, note(team.SignersFile+", "+reason+".", "Trace trusts nothing that this entry signs: list a plain key for each such signer.")...)
	}
	return problems
}

// formerHooks is the finding for hook commands that the first release committed.
func formerHooks(fix string) agent.Problem {
	return agent.Problem{
		Cause:    "Its hooks are those of an earlier Trace, which may print errors, or do not start on Windows.",
		Fix:      fix + " Then commit the settings.",
		Advisory: runtime.GOOS != "windows",
	}
}
