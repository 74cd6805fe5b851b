// Package git is the one way to a user's repository: [Find] locates a
// checkout without starting a process, and [Runner] starts the system's git.
package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// ErrNoRepository means that a path lies in no checkout.
var ErrNoRepository = errors.New("not inside a git repository")

// Checkout is a working tree. Its paths are absolute, with links resolved.
type Checkout struct {
	Root      string
	GitDir    string // this working tree's own
	CommonDir string // shared by all working trees of the clone
	Primary   string // the primary working tree; Root when the clone has none
}

// Find returns the innermost checkout that holds an absolute path, which need not exist.
func Find(path string) (Checkout, error) {
	for dir := files.Resolve(path); ; dir = filepath.Dir(dir) {
		if checkout, ok := checkoutAt(dir); ok {
			return checkout, nil
		}
		if dir == filepath.Dir(dir) {
			return Checkout{}, ErrNoRepository
		}
	}
}

func checkoutAt(root string) (Checkout, bool) {
	gitDir := filepath.Join(root, ".git")
	info, err := os.Lstat(gitDir)
	if err != nil {
		return Checkout{}, false
	}
	checkout := Checkout{Root: root, GitDir: gitDir, CommonDir: gitDir, Primary: root}
	if !info.IsDir() {
		var ok bool
		checkout.GitDir, ok = readPointer(gitDir, "gitdir:")
		if !ok {
			checkout.GitDir = files.Resolve(gitDir)
		}
		checkout.CommonDir = checkout.GitDir
		if common, ok := readPointer(filepath.Join(checkout.GitDir, "commondir"), ""); ok {
			checkout.CommonDir = common
			if filepath.Base(common) == ".git" {
				checkout.Primary = filepath.Dir(common)
			}
		}
	}
	_, err = os.Lstat(filepath.Join(checkout.GitDir, "HEAD"))
	return checkout, err == nil
}

// readPointer reads one of git's files that name a folder.
func readPointer(file, prefix string) (string, bool) {
	data, err := files.ReadLimited(file, 8<<10)
	target, ok := strings.CutPrefix(string(data), prefix)
	target = strings.TrimSpace(target)
	if err != nil || !ok || target == "" {
		return "", false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return files.Resolve(filepath.Clean(target)), true
}
