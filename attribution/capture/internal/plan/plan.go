// Package plan works out where the text of each file that a shell command
// names will come from.
package plan

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/capture/internal/shell"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// maxTree is the most files of one folder that count as named.
const maxTree = 100

// Target is one named file, as the whole command leaves it.
type Target struct {
	Path string
	// From is the file that it is made from, where that is not Path.
	From  string
	Claim journal.Claim
	// Wrote is the command's own text, for [journal.ClaimInput].
	Wrote string
	// Fresh is set when the command writes the whole text itself.
	Fresh bool
	Gone  bool
}

// Stronger returns the claim that covers two writes to one file. No claim is the weakest.
func Stronger(a, b journal.Claim) journal.Claim {
	order := []journal.Claim{journal.ClaimNone, journal.ClaimInput, journal.ClaimTraced}
	if slices.Index(order, a) > slices.Index(order, b) {
		return a
	}
	return b
}

// Targets returns the named files in order, and the steps that name none.
func Targets(steps []shell.Step) (targets []Target, rest []shell.Step) {
	p := planner{state: map[string]Target{}, folders: map[string]bool{}, links: map[string]string{}}
	for _, step := range steps {
		switch step.Kind {
		case shell.Write:
			p.write(step)
		case shell.Link:
			p.link(step)
		case shell.Folder:
			for dir := files.Resolve(step.Path); !p.folders[dir]; dir = filepath.Dir(dir) {
				p.folders[dir] = true
			}
		case shell.Remove:
			for _, path := range p.tree(files.ResolveEntry(step.Path), shell.Sweep) {
				p.set(Target{Path: path, Claim: journal.ClaimAll, Gone: true})
			}
		case shell.Copy, shell.Move:
			for _, source := range step.Sources {
				p.transfer(step, source)
			}
		default:
			p.rest = append(p.rest, step)
		}
	}
	for _, path := range p.order {
		targets = append(targets, p.state[path])
	}
	return targets, p.rest
}

type planner struct {
	state   map[string]Target
	order   []string
	folders map[string]bool
	// links gives the far end of each link that the steps have made.
	links map[string]string
	rest  []shell.Step
}

func (p *planner) set(t Target) {
	if _, ok := p.state[t.Path]; !ok {
		p.order = append(p.order, t.Path)
	}
	if t.From == t.Path {
		t.From = ""
	}
	p.state[t.Path] = t
}

// held returns a file as the steps so far leave it, with From set to the file on disk that it stems from.
func (p *planner) held(path string) (Target, bool) {
	t, touched := p.state[path]
	if !touched {
		t = Target{Path: path, Claim: journal.ClaimNone}
	}
	if t.From == "" {
		if info, err := os.Lstat(path); err == nil && isFile(info.Mode()) {
			t.From = path
		}
	}
	return t, !t.Gone && (touched || t.From != "")
}

func (p *planner) write(step shell.Step) {
	t := Target{Path: p.resolve(step.Path), Fresh: !step.Keep}
	// An edit in place puts a file where a link was.
	if step.Keep && step.Author == shell.Program {
		if link := files.ResolveEntry(step.Path); link != t.Path && isLink(link) {
			p.set(Target{Path: link, Claim: journal.ClaimTraced})
		}
	}
	if old, ok := p.held(t.Path); ok && step.Keep {
		t = old
	}
	claims := [...]journal.Claim{
		shell.Literal: journal.ClaimInput, shell.Program: journal.ClaimTraced, shell.Git: journal.ClaimNone, shell.Foreign: journal.ClaimTraced,
	}
	t.Claim = Stronger(t.Claim, claims[step.Author])
	t.Wrote += step.Text
	for _, path := range step.Sources {
		source, ok := p.held(files.Resolve(path))
		if !ok {
			if isDir(path) {
				t.Claim = journal.ClaimTraced
			}
			continue
		}
		t.Claim = Stronger(t.Claim, source.Claim)
		t.Wrote += source.Wrote
		switch {
		case source.Fresh || source.From == "" || source.From == t.From:
		case t.Fresh:
			t.From = source.From
			t.Fresh = false
		default:
			t.Claim = journal.ClaimTraced // A change has room for one origin.
		}
	}
	if step.Author == shell.Git && t.Claim == journal.ClaimNone {
		t.Fresh = false
	}
	p.set(t)
}

func (p *planner) link(step shell.Step) {
	path := files.ResolveEntry(step.Path)
	followed := files.Resolve(step.Path)
	isFolder := isDir(followed) || p.folders[followed]
	if isFolder && (step.Keep || path == followed) {
		path = filepath.Join(followed, filepath.Base(step.Text))
	}
	p.set(Target{Path: path, Claim: journal.ClaimInput, Wrote: step.Text, Fresh: true})
	p.links[path] = step.Text
	if !filepath.IsAbs(step.Text) {
		p.links[path] = filepath.Join(filepath.Dir(path), step.Text)
	}
}

// resolve is [files.Resolve] that also follows a link which is yet to be made.
func (p *planner) resolve(path string) string {
	path = files.Resolve(path)
	for link, end := range p.links {
		if rest, inside := files.Within(link, path); inside {
			return files.Resolve(filepath.Join(end, rest))
		}
	}
	return path
}

func (p *planner) transfer(step shell.Step, source string) {
	base := filepath.Base(source)
	destination := files.Resolve(filepath.Clean(step.Path))
	source = files.ResolveEntry(source)
	if step.Kind == shell.Copy {
		source = files.Resolve(source)
	}
	_, exists := p.held(source)
	if isDir(destination) || p.folders[destination] || (exists && step.Path != filepath.Clean(step.Path)) {
		destination = filepath.Join(destination, base)
	}
	paths := p.tree(source, shell.Opaque)
	if len(paths) == 0 {
		// An earlier step may make the source, or it is a folder too large to list.
		p.rest = append(p.rest, shell.Step{Kind: shell.Opaque, Dir: destination})
	}
	for _, path := range paths {
		t, _ := p.held(path)
		t.Path = destination + path[len(source):]
		if step.Kind == shell.Move {
			p.set(Target{Path: path, Claim: journal.ClaimNone, Gone: true})
		}
		p.set(t)
	}
}

// tree lists the files at or under path. For too many it adds a step of the given kind instead.
func (p *planner) tree(path string, instead shell.Kind) []string {
	if _, ok := p.held(path); ok {
		return []string{path}
	}
	var paths []string
	seen := 0
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		seen++
		if seen > maxTree {
			return fs.SkipAll
		}
		if _, touched := p.state[name]; err == nil && isFile(entry.Type()) && !touched {
			paths = append(paths, name)
		}
		return nil
	})
	if seen > maxTree {
		p.rest = append(p.rest, shell.Step{Kind: instead, Dir: filepath.Dir(path)})
		return nil
	}
	for _, name := range p.order {
		if strings.HasPrefix(name, path+string(filepath.Separator)) && !p.state[name].Gone {
			paths = append(paths, name)
		}
	}
	return paths
}

// isFile holds for what git keeps as a blob.
func isFile(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
