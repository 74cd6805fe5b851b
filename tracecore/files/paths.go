package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Resolve follows the symbolic links in an absolute path, as far as it exists,
// and spells it as the disk does where that ignores case or Unicode form.
func Resolve(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return respell(resolved)
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	// A write through a link to nothing makes the file at its far end.
	if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
		if !filepath.IsAbs(target) {
			target = filepath.Join(Resolve(parent), target)
		}
		return filepath.Join(Resolve(filepath.Dir(target)), asGitNames(filepath.Base(target)))
	}
	return filepath.Join(Resolve(parent), asGitNames(filepath.Base(path)))
}

// ResolveEntry is [Resolve] for a path that may itself be a link, which git tracks as such.
func ResolveEntry(path string) string {
	entry := filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
	if info, err := os.Lstat(entry); err == nil && info.Mode()&os.ModeSymlink != 0 {
		return entry
	}
	return Resolve(entry)
}

// Within returns path relative to dir, with forward slashes, if it lies in
// dir or is dir. It compares names only: see [Resolve].
func Within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	return filepath.ToSlash(rel), true
}

// FromGitBash turns Git Bash's /c/x into C:/x on Windows. Any other path stays as it is.
func FromGitBash(path string) string {
	if runtime.GOOS != "windows" {
		return path
	}
	return withDrive(path)
}

func withDrive(path string) string {
	rooted, ok := strings.CutPrefix(path, "/")
	drive, rest, _ := strings.Cut(rooted, "/")
	if !ok || len(drive) != 1 || !unicode.IsLetter(rune(drive[0])) {
		return path
	}
	return strings.ToUpper(drive) + ":/" + rest
}

// respell corrects a path that exists. A disk that heeds case costs it one lstat.
func respell(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	// On Windows, EvalSymlinks has done it.
	if dir == path || runtime.GOOS == "windows" {
		return path
	}
	hasCase := strings.ToUpper(name) != strings.ToLower(name)
	foldsCase := hasCase && exists(filepath.Join(dir, otherCase(name)))
	if hasCase && !foldsCase && isASCII(path) {
		return path
	}
	if foldsCase || !isASCII(name) {
		name = listedName(dir, name)
	}
	return filepath.Join(respell(dir), asGitNames(name))
}

// listedName returns the entry of dir that name opens.
func listedName(dir, name string) string {
	folder, err := os.Open(dir)
	if err != nil {
		return name
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	if slices.Contains(names, name) {
		return name
	}
	for _, listed := range names {
		if strings.EqualFold(norm.NFC.String(listed), norm.NFC.String(name)) {
			return listed
		}
	}
	return name
}

// asGitNames composes a name on macOS, as git does there with its default core.precomposeunicode.
func asGitNames(name string) string {
	if runtime.GOOS == "darwin" {
		return norm.NFC.String(name)
	}
	return name
}

func otherCase(name string) string {
	if upper := strings.ToUpper(name); upper != name {
		return upper
	}
	return strings.ToLower(name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
