package pi

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (provider) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	root := files.Resolve(site.Root)
	problems := trustProblems(agentDir(site.Env), root)
	if files.Resolve(site.Dir) != root {
		problems = append(problems, agent.Problem{
			Cause: "Pi loads project extensions only from the folder that it starts in, so it records nothing from this subfolder.",
			Fix:   fmt.Sprintf("Start pi in %s, or use `trace run -- pi`.", site.Root),
		})
	}
	return problems
}

func trustProblems(agentDir, root string) []agent.Problem {
	path := filepath.Join(agentDir, "trust.json")
	decisions, err := readObject(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []agent.Problem{{
			Cause: fmt.Sprintf("Pi's list of trusted folders, %s, cannot be read: %v.", path, err),
			Fix:   "Repair or delete that file. " + trustHint,
		}}
	}
	trusted, decided := nearestDecision(decisions, root)
	if !decided {
		trusted = native.Document(filepath.Join(agentDir, "settings.json")).Get("defaultProjectTrust").Str == "always"
	}
	if trusted {
		return nil
	}
	return []agent.Problem{{Cause: root + " is not trusted in Pi, which then skips the extension silently.", Fix: trustHint}}
}

func readObject(path string) (gjson.Result, error) {
	data, err := files.ReadLimited(path, 16<<20)
	if err != nil {
		return gjson.Result{}, err
	}
	return native.Parse(data)
}

// nearestDecision looks at dir, then at each folder above it.
func nearestDecision(decisions gjson.Result, dir string) (trusted, decided bool) {
	for key, value := range decisions.ForEach {
		if value.IsBool() && (key.Str == dir || (runtime.GOOS == "windows" && strings.EqualFold(key.Str, dir))) {
			return value.Bool(), true
		}
	}
	if parent := filepath.Dir(dir); parent != dir {
		return nearestDecision(decisions, parent)
	}
	return false, false
}
