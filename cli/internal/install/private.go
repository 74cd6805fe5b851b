package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// ErrSharedHooks means that a personal set-up has no place for git hooks that only this clone would see.
var ErrSharedHooks = errors.New("core.hooksPath names a folder that is committed or serves other repositories")

// personal reports whether shims in the folder would be this clone's alone.
func (g GitHooks) personal(ctx context.Context) bool {
	if _, inside := files.Within(g.workspace.CommonDir, files.Resolve(g.Dir)); inside {
		return true
	}
	return g.inWorkingTree() && !g.committable(ctx)
}

// Shims lists the hook files that hold our block.
func (g GitHooks) Shims() []string {
	var paths []string
	for _, name := range gitHookNames() {
		if hook := g.read(name); hasBlock(hook.script) {
			paths = append(paths, hook.path)
		}
	}
	return paths
}

// SettingsIn returns an agent's files as the workspace's set-up installs them.
// Under a private one, it fails for an agent whose hooks git would have to see.
func SettingsIn(ctx context.Context, w workspace.Workspace, provider agent.Provider, options agent.Options) ([]agent.SettingsFile, error) {
	settings := provider.Settings(options)
	if w.SetUp != workspace.Private {
		return settings, nil
	}
	isShared := func(file agent.SettingsFile) bool { return !file.Personal }
	if own := slices.DeleteFunc(slices.Clone(settings), isShared); len(own) > 0 {
		settings = own
	}
	if !tracked(ctx, w, settings) {
		return asPersonal(settings), nil
	}
	one := []agent.Provider{provider}
	if len(Installed(w, one))+len(InstalledForUser(w.Env, one)) > 0 {
		return nil, nil // It has hooks already.
	}
	info := provider.Info()
	return nil, fmt.Errorf("%s takes its hooks from %s, which git tracks here: use trace init --global --%s, or trace run", info.Title, settings[0].Path, info.Flag)
}

func asPersonal(settings []agent.SettingsFile) []agent.SettingsFile {
	settings = slices.Clone(settings)
	for i := range settings {
		settings[i].Personal = true
	}
	return settings
}

// PlanPersonalRemoval plans to take out what one person has set up in a clone, and nothing that git tracks.
func PlanPersonalRemoval(ctx context.Context, checkouts []workspace.Workspace, settings []agent.SettingsFile) (*Plan, error) {
	plan := NewPlan(checkouts[0])
	private, _ := checkouts[0].Under(workspace.Private) // One that does not parse goes as well.
	_, excluded, err := read(private.CommonDir, excludeFile)
	for _, plan.workspace = range checkouts {
		for _, file := range settings {
			ours := file.Personal || bytes.Contains(toLF(excluded), []byte(excludePattern(file.Path)))
			if ours && !tracked(ctx, plan.workspace, []agent.SettingsFile{file}) {
				err = errors.Join(err, plan.removeHooks(file))
			}
		}
	}
	plan.delete(private.ConfigFile())
	return plan, errors.Join(err, plan.removeExcludes(settings))
}

// OptedIn reports whether it was init in this clone that opted the repository in, and not a teammate's.
func OptedIn(checkouts []workspace.Workspace) bool {
	written := NewPlan(checkouts[0]).ledger.Files
	return slices.ContainsFunc(checkouts, func(w workspace.Workspace) bool {
		entry, known := written[files.Resolve(w.ConfigFile())]
		before, _ := config.Parse(entry.Original) // Init has parsed it.
		return known && !before.Enabled()
	})
}

// Tracked returns those of the paths that git tracks in one of the checkouts.
func Tracked(ctx context.Context, checkouts []workspace.Workspace, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !slices.ContainsFunc(checkouts, func(w workspace.Workspace) bool {
			name, inside := files.Within(w.Root, path)
			return inside && tracked(ctx, w, []agent.SettingsFile{{Path: name}})
		})
	})
}
