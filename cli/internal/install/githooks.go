package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	maxHookSize = 1 << 20
	// chainloopSuffix marks the hook that Chainloop's own replaced, and runs afterwards.
	chainloopSuffix = ".chainloop-backup"
	chainloopMarker = "# chainloop-trace-managed"
)

func gitHookNames() []string { return []string{"commit-msg", "post-commit", "pre-push"} }

// toolFile tells the shims where trace-hook is. Its place is written into them.
func toolFile(w workspace.Workspace) string { return w.ClonePath("hook-path") }

// EverInstalled reports, without a process, whether this clone has had its git hooks.
func EverInstalled(w workspace.Workspace) bool {
	_, err := os.Stat(toolFile(w))
	return err == nil
}

// HookTool returns the program that the clone's git hooks start.
func HookTool(w workspace.Workspace) string {
	data, _ := os.ReadFile(toolFile(w))
	return string(bytes.TrimSpace(data))
}

// GitHooks is the folder in which git looks for a checkout's hooks.
type GitHooks struct {
	workspace workspace.Workspace
	Dir       string
}

// FindGitHooks asks git for the folder, so core.hooksPath is honoured.
func FindGitHooks(ctx context.Context, w workspace.Workspace) (GitHooks, error) {
	runner := w.Git()
	// An override for one command, such as an agent's, is not the clone's setting.
	runner.Env = runner.Env.Without("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT")
	dir, err := runner.Line(ctx, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return GitHooks{}, err
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(w.Root, dir)
	}
	if info, err := os.Stat(dir); (err == nil && !info.IsDir()) || dir == w.Root || filepath.Dir(dir) == dir {
		return GitHooks{}, errors.New("core.hooksPath switches git hooks off: unset it, or point it at a folder")
	}
	if _, committed := files.Within(w.Root, dir); committed && !inGitDir(w, dir) {
		if _, inside := files.Within(w.Root, files.Resolve(dir)); !inside {
			return GitHooks{}, fmt.Errorf("the hooks folder %s links outside the repository: set core.hooksPath to its real place", dir)
		}
	}
	hooks := GitHooks{workspace: w, Dir: dir}
	if w.SetUp.Personal() && !hooks.personal(ctx) {
		return GitHooks{}, ErrSharedHooks
	}
	return hooks, nil
}

func inGitDir(w workspace.Workspace, path string) bool {
	_, inside := files.Within(filepath.Join(w.Root, ".git"), path)
	return inside
}

// Missing lists the hooks that would not reach us.
func (g GitHooks) Missing() []string {
	var missing []string
	for _, name := range gitHookNames() {
		if hook := g.read(name); !hook.executable || hook.crlf || (!hasBlock(hook.script) && !g.chainedByManager(hook)) {
			missing = append(missing, name)
		}
	}
	return missing
}

// BesideChainloop reports whether Chainloop's own git hooks run here too.
func (g GitHooks) BesideChainloop() bool {
	return bytes.Contains(g.read("pre-push").script, []byte(chainloopMarker))
}

// Paths lists the files that may hold a shim or a hook that made room for one.
func (g GitHooks) Paths() []string {
	paths := []string{filepath.Join(g.Dir, asideDir)}
	for _, name := range gitHookNames() {
		paths = append(paths, filepath.Join(g.Dir, name), filepath.Join(g.Dir, name+asideSuffix))
	}
	return paths
}

// Install adds or repairs the shims, and returns the hooks that it changed.
func (g GitHooks) Install(ctx context.Context, tool string) (changed []string, err error) {
	unlock, err := files.Lock(ctx, g.workspace.ClonePath("install.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := g.makeIgnoredFolder(); err != nil {
		return nil, err
	}
	for _, name := range gitHookNames() {
		// Chainloop has moved our shim there and runs it, so a new one would run twice.
		if err := g.restore(name, chainloopSuffix); err != nil {
			return changed, err
		}
		wrote, err := g.install(g.read(name))
		if err != nil {
			return changed, fmt.Errorf("installing the git hook %s: %w", name, err)
		}
		if wrote {
			changed = append(changed, name)
		}
	}
	tool = filepath.ToSlash(tool)
	if HookTool(g.workspace) != tool {
		err = files.WriteAtomic(toolFile(g.workspace), []byte(tool+"\n"), files.PrivateFile)
	}
	return changed, errors.Join(err, saveStamp(g.workspace, g.Dir))
}

type hookFile struct {
	name, path string
	exists     bool
	executable bool
	script     []byte // nil for a link, and for a file too large to be a script
	crlf       bool   // git checked our block out with CRLF, which a shell cannot run; script has LF
}

func (g GitHooks) read(name string) hookFile {
	hook := hookFile{name: name, path: filepath.Join(g.Dir, name)}
	link, err := os.Lstat(hook.path)
	hook.exists = err == nil
	if !hook.exists {
		return hook
	}
	info, err := os.Stat(hook.path)
	hook.executable = err == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
	if link.Mode().IsRegular() {
		hook.script, _ = files.ReadLimited(hook.path, maxHookSize)
	}
	hook.crlf = !hasBlock(hook.script) && hasBlock(toLF(hook.script))
	if hook.crlf {
		hook.script = toLF(hook.script)
	}
	return hook
}

// chainedByManager recognises the pre-commit framework, which keeps running the hook that it replaced.
func (g GitHooks) chainedByManager(hook hookFile) bool {
	return bytes.Contains(hook.script, []byte("hook-impl")) && hasBlock(g.read(hook.name+".legacy").script)
}

func (g GitHooks) install(hook hookFile) (bool, error) {
	ours := hasBlock(hook.script) && string(withoutBlock(hook.script)) == shebang
	script := []byte(shebang)
	with := alone
	switch {
	case g.chainedByManager(hook) && !hasBlock(hook.script):
		return false, nil
	case !hook.exists || ours:
		if g.read(hook.name + asideSuffix).exists {
			with = movedAside
		}
	case hasBlock(hook.script) || (hook.executable && isShellScript(hook.script) && string(hook.script) != shebang):
		script = hook.script
		with = restOfScript
	default:
		if err := g.moveAside(hook); err != nil {
			return false, err
		}
		with = movedAside
	}
	script = withBlock(script, hook.name, with)
	if bytes.Equal(script, hook.script) && hook.executable && !hook.crlf {
		return false, nil
	}
	if hasBlock(hook.script) && !hook.executable {
		return true, files.WriteAtomic(hook.path, script, 0o755)
	}
	return true, writeKeepingMode(hook.path, script, 0o755)
}

func (g GitHooks) moveAside(hook hookFile) error {
	aside := hook.path + asideSuffix
	if earlier := g.read(hook.name + asideSuffix); earlier.exists && (hook.script == nil || !bytes.Equal(earlier.script, hook.script)) {
		// A manager has installed a newer hook over our shim. The older one stays on disk.
		kept, err := os.CreateTemp(g.Dir, hook.name+".replaced-*")
		if err != nil {
			return err
		}
		if err := errors.Join(kept.Close(), os.Rename(aside, kept.Name())); err != nil {
			return err
		}
	}
	if err := os.Rename(hook.path, aside); err != nil {
		return err
	}
	// Where links cannot be made, the shim runs the moved file directly.
	if os.MkdirAll(filepath.Join(g.Dir, asideDir), 0o755) == nil {
		_ = os.Symlink(filepath.Join("..", hook.name+asideSuffix), filepath.Join(g.Dir, asideDir, hook.name))
	}
	return nil
}

// RemoveGitHooks takes the shims out and puts back what was there. It also
// looks in git's own folder, since core.hooksPath may have been set after init.
func RemoveGitHooks(ctx context.Context, w workspace.Workspace) error {
	err := GitHooks{Dir: filepath.Join(w.CommonDir, "hooks")}.remove()
	// A folder in which git runs no hooks holds none of ours.
	if current, findErr := FindGitHooks(ctx, w); findErr == nil {
		err = errors.Join(err, current.remove())
		current.removeIgnoredFolder()
	}
	return err
}

func (g GitHooks) remove() error {
	var errs []error
	for _, name := range gitHookNames() {
		// Hook managers keep the hook that they replace under these names.
		for _, suffix := range []string{"", ".legacy", ".old", chainloopSuffix} {
			errs = append(errs, g.restore(name, suffix))
		}
		if aside := g.read(name + asideSuffix); aside.exists && !g.read(name).exists {
			errs = append(errs, os.Rename(aside.path, filepath.Join(g.Dir, name)))
		}
		_ = os.Remove(filepath.Join(g.Dir, asideDir, name))
	}
	_ = os.Remove(filepath.Join(g.Dir, asideDir))
	return errors.Join(errs...)
}

// restore makes the file name+suffix what it would be had it never held a shim.
func (g GitHooks) restore(name, suffix string) error {
	hook := g.read(name + suffix)
	aside := g.read(name + asideSuffix)
	switch rest := withoutBlock(hook.script); {
	case !hasBlock(hook.script):
		return nil
	case string(rest) == shebang && aside.exists:
		return os.Rename(aside.path, hook.path)
	// Chainloop's hook starts the file, so an empty script stays in its place.
	case string(rest) == shebang && suffix != chainloopSuffix:
		return os.Remove(hook.path)
	case hook.crlf:
		return writeKeepingMode(hook.path, toCRLF(rest), 0o755)
	default:
		return writeKeepingMode(hook.path, rest, 0o755)
	}
}
