package team

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// ListSigner adds a key with its principals to the working tree's [SignersFile]. It reports false if the file has that key.
func ListSigner(w workspace.Workspace, key sign.Key) (added bool, err error) {
	path := filepath.Join(w.Root, filepath.FromSlash(SignersFile))
	for _, step := range []string{filepath.Dir(path), path} {
		// A committed link could point anywhere.
		if info, err := os.Lstat(step); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return false, fmt.Errorf("%s is a link: replace it with what it points to", step)
		}
	}
	data, err := files.ReadLimited(path, maxRulesSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	text := string(data)
	if strings.Contains(text, "\x00") {
		return false, fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", SignersFile)
	}
	listed, err := sign.ParseAllowedSigners(data)
	if err != nil {
		return false, fmt.Errorf("%s: %w", SignersFile, err)
	}
	if slices.ContainsFunc(listed, func(other sign.Key) bool { return other.ID() == key.ID() }) {
		return false, nil
	}
	lineEnd := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += lineEnd
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	return true, files.WriteAtomic(path, []byte(text+key.Line()+lineEnd), 0o644)
}
