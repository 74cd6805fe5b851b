package collect

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	skillDefinition = "SKILL.md"
	skillsDir       = "skills"
	maxSkillBytes   = 50 << 20
	maxSkillFiles   = 2000
)

// moment is when a skill was copied.
type moment string

const (
	atUse     moment = "use"
	atTurnEnd moment = "turn-end"
	atStore   moment = "store"
)

// skillFolder lists the files of a skill that belong in the evidence.
type skillFolder struct {
	Version int    `json:"version"`
	Taken   moment `json:"taken"`
	// DefinitionOnly is set when the folder is too large, or is more than a skill.
	DefinitionOnly bool        `json:"definition_only,omitempty"`
	Files          []skillFile `json:"files"`
	dir            string      // where the files are
}

type skillFile struct {
	Path       string    `json:"path"`
	Size       int64     `json:"size"`
	Modified   time.Time `json:"modified"`
	Executable bool      `json:"executable,omitempty"`
}

func loadedSkill(call agent.Call) string {
	if call.SkillDir == "" && call.Kind == agent.ReadCall && filepath.Base(call.Path) == skillDefinition {
		return filepath.Dir(call.Path)
	}
	return call.SkillDir
}

// skillFileAt follows a link only to a file inside the folder.
func skillFileAt(dir, path string) (skillFile, bool) {
	target := files.Resolve(path)
	targetName, inside := files.Within(dir, target)
	info, err := os.Stat(target)
	if !inside || err != nil || !info.Mode().IsRegular() || slices.ContainsFunc(strings.Split(targetName, "/"), isToolState) {
		return skillFile{}, false
	}
	name, _ := files.Within(dir, path)
	return skillFile{Path: name, Size: info.Size(), Modified: info.ModTime().UTC(), Executable: info.Mode()&0o111 != 0}, true
}

func isToolState(name string) bool {
	return slices.Contains([]string{".git", ".hg", ".svn", ".bzr", ".jj", ".chainloop"}, name)
}

// listSkill gives fs.ErrNotExist for a folder that has no usable definition.
func (s Session) listSkill(dir string) (skillFolder, error) {
	folder := skillFolder{Version: 1, dir: files.Resolve(dir)}
	definition, ok := skillFileAt(folder.dir, filepath.Join(folder.dir, skillDefinition))
	if !ok || !filepath.IsAbs(dir) || definition.Size > maxFile {
		return folder, fs.ErrNotExist
	}
	// A definition at the top of a project or a home folder does not make all of it a skill.
	_, holdsProject := files.Within(folder.dir, s.Workspace.Root)
	folder.DefinitionOnly = holdsProject || holdsHome(folder.dir, s.Workspace.Env.Home())
	var total int64
	var visited int
	err := filepath.WalkDir(folder.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case folder.DefinitionOnly:
			return fs.SkipAll
		case entry.IsDir() && ((isToolState(entry.Name()) && path != folder.dir) || path == s.Workspace.Dir):
			return fs.SkipDir
		}
		file, ok := skillFileAt(folder.dir, path)
		if ok {
			folder.Files = append(folder.Files, file)
		}
		total += file.Size
		visited++
		folder.DefinitionOnly = total > maxSkillBytes || file.Size > maxFile || visited > maxSkillFiles
		return nil
	})
	folder.DefinitionOnly = folder.DefinitionOnly || err != nil
	if folder.DefinitionOnly {
		folder.Files = []skillFile{definition}
	}
	return folder, nil
}

func (s Session) snapshotPath(dir string) string {
	sum := sha256.Sum256([]byte(filepath.Clean(dir)))
	return s.path(skillsDir, fmt.Sprintf("%x", sum[:8]))
}

func (s Session) readSnapshot(dir string) (folder skillFolder, err error) {
	for _, name := range []string{dir, files.Resolve(dir)} {
		folder.dir = filepath.Join(s.snapshotPath(name), "files")
		if err = workspace.ReadJSON(filepath.Join(s.snapshotPath(name), "skill.json"), 1, &folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return folder, err
}

// snapshotSkill copies a skill once. Of copies made at the same time, the first rename wins.
func (s Session) snapshotSkill(dir string, taken moment) error {
	if _, err := s.readSnapshot(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder, err := s.listSkill(dir)
	if err != nil {
		return nil // It is no skill.
	}
	folder.Taken = taken
	if err := os.MkdirAll(s.path(skillsDir), files.PrivateDir); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(s.path(skillsDir), ".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	for _, file := range folder.Files {
		if err := appendRange(filepath.Join(partial, "files", file.Path), filepath.Join(folder.dir, file.Path), 0, file.Size, file.Modified); err != nil {
			return err
		}
	}
	if err := workspace.WriteJSON(filepath.Join(partial, "skill.json"), folder); err != nil {
		return err
	}
	if err := os.Rename(partial, s.snapshotPath(dir)); err != nil {
		_, err = s.readSnapshot(dir)
		return err
	}
	return nil
}

// skillCursor is how far each source has been searched for skills.
type skillCursor struct {
	Version int              `json:"version"`
	Offsets map[string]int64 `json:"offsets"`
}

// snapshotNewSkills copies the skills that only the transcript tells of. The
// provider reads just the new lines, and only if they speak of a skill.
func (s Session) snapshotNewSkills(ctx context.Context) error {
	transcript, err := s.copied()
	if err != nil {
		return err
	}
	path := s.path("skills.json")
	var cursor skillCursor
	if workspace.ReadJSON(path, 1, &cursor) != nil || cursor.Offsets == nil {
		cursor = skillCursor{Version: 1, Offsets: map[string]int64{}}
	}
	var spans []span
	wanted := false
	for _, source := range transcript.Sources {
		part, mentioned, err := newLines(source, cursor.Offsets[source.Name])
		if err != nil {
			return err
		}
		spans = append(spans, part)
		wanted = wanted || mentioned
		cursor.Offsets[source.Name] = part.end
	}
	if !slices.ContainsFunc(spans, func(part span) bool { return part.end > part.start }) {
		return nil
	}
	// The cursor moves first, so that an excerpt too long for a hook's time is not tried at every turn.
	if err := workspace.WriteJSON(path, cursor); err != nil || !wanted {
		return err
	}
	scratch, err := s.emptyScratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// An excerpt that the provider cannot read only delays the copy until the session is stored.
	read, _ := summarizeSpans(ctx, s.Provider, s.State.Session, spans, scratch)
	for _, use := range read.Skills {
		err = errors.Join(err, s.snapshotSkill(use.Dir, atTurnEnd))
	}
	return err
}

// newLines returns the whole lines after an offset, and whether they hold the word "skill".
func newLines(source agent.Source, offset int64) (part span, mentioned bool, err error) {
	info, err := os.Stat(source.Path)
	if err != nil || info.Size() == offset {
		return span{source: source, start: offset, end: offset}, false, err
	}
	if info.Size() < offset {
		offset = 0
	}
	file, err := os.Open(source.Path)
	if err != nil {
		return part, false, err
	}
	defer file.Close()
	part = span{source: source, start: offset, end: offset}
	buffer := make([]byte, min(info.Size()-offset+1, 64<<10))
	const overlap = len("skill")
	for ; ; offset += int64(len(buffer) - overlap) {
		n, err := file.ReadAt(buffer, offset)
		chunk := buffer[:n]
		mentioned = mentioned || bytes.Contains(chunk, []byte("skill")) || bytes.Contains(chunk, []byte("Skill")) || bytes.Contains(chunk, []byte("SKILL"))
		if i := bytes.LastIndexByte(chunk, '\n'); i >= 0 {
			part.end = offset + int64(i) + 1
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return part, false, err
		}
		if err != nil || offset+int64(n) >= info.Size() {
			return part, mentioned, nil
		}
	}
}
