package capture

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// site is a checkout that has opted in.
type site struct {
	workspace.Workspace
}

// siteOf returns the site that holds a folder, or nil.
func (o *observer) siteOf(dir string) *site {
	if s, ok := o.sites[dir]; ok || !filepath.IsAbs(dir) {
		return s
	}
	var s *site
	checkout, err := git.Find(dir)
	switch {
	case err != nil && o.home != nil:
		if _, inside := files.Within(o.home.Root, files.Resolve(dir)); inside {
			s = o.home
		}
	case err == nil:
		var known bool
		s, known = o.sites[checkout.Root]
		if !known && o.Open != nil {
			if w, ok := o.Open(o.ctx, checkout.Root); ok {
				s = &site{w}
			}
			o.sites[checkout.Root] = s
		}
	}
	o.sites[dir] = s
	return s
}

func (o *observer) resolve(path string) string {
	resolved, ok := o.resolved[path]
	if !ok {
		resolved = files.Resolve(path)
		o.resolved[path] = resolved
	}
	return resolved
}

// locate returns the site of a file and its path there, or nil if it is not
// recorded. The links in path must be resolved.
func (o *observer) locate(path string) (*site, string) {
	if s := o.siteOf(filepath.Dir(path)); s != nil {
		if rel, ok := files.Within(s.Root, path); ok && s.records(rel) {
			return s, rel
		}
	}
	return nil, ""
}

func (o *observer) reach(s *site) {
	known := slices.ContainsFunc(o.outcome.Reached, func(w workspace.Workspace) bool { return w.Root == s.Root })
	if s != o.home && !known {
		o.outcome.Reached = append(o.outcome.Reached, s.Workspace)
	}
}

func (s *site) records(rel string) bool {
	_, ours := files.Within(s.Dir, s.path(rel))
	folded := "/" + strings.ToLower(rel) + "/"
	// A fact is JSON, which cannot spell a name that is not UTF-8.
	return !ours && utf8.ValidString(rel) && !strings.Contains(folded, "/.git/") && !strings.Contains(folded, "/.chainloop/specs/")
}

func (s *site) path(rel string) string { return filepath.Join(s.Root, filepath.FromSlash(rel)) }

// version is a file's content at one moment.
type version struct {
	name journal.Content
	text string
}

func (v version) readable() bool { return v.name != journal.Unread }

func versionOf(data []byte) version {
	const sniffed = 8000 // as git does
	if len(data) > journal.MaxContent || bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 {
		return version{name: journal.Unread}
	}
	return version{name: journal.Hash(data), text: string(data)}
}

// read returns a file as it is now. A link holds its target, as in git, and a folder is no file.
func (s *site) read(rel string) version {
	info, err := os.Lstat(s.path(rel))
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		target, _ := os.Readlink(s.path(rel)) // One that has just gone holds nothing.
		return versionOf([]byte(filepath.ToSlash(target)))
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err == nil && !info.Mode().IsRegular()) {
		return version{}
	}
	data, err := files.ReadLimited(s.path(rel), journal.MaxContent)
	if err != nil {
		return version{name: journal.Unread}
	}
	return versionOf(data)
}

// save keeps a version in the journal. One that cannot be kept is unread.
func (o *observer) save(s *site, v version) journal.Content {
	if _, inGit := v.name.Blob(); v.name == "" || !v.readable() || inGit {
		return v.name
	}
	if _, err := s.Journal().Save([]byte(v.text)); !o.ok(err) {
		return journal.Unread
	}
	return v.name
}

func (s *site) load(name journal.Content) version {
	if name == "" {
		return version{}
	}
	data, err := s.Journal().Load(name)
	if err != nil {
		return version{name: journal.Unread}
	}
	return version{name: name, text: string(data)}
}
