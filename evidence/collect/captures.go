package collect

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/evidence/internal/content"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	maxCaptures    = 25
	maxLocalSource = 1 << 20
	maxPastedImage = 32 << 20
	// maxFile keeps a file within one line of the stream, even if every byte needs an escape.
	maxFile = 10 << 20

	metaSuffix  = ".meta.yaml"
	placeholder = "<!-- chainloop: content is read from the uri at push time -->"

	kindText     = "text"
	kindDocument = "document"
	kindImage    = "image"
	kindSkill    = "skill"
)

type captureFile struct {
	name     string
	modified time.Time
}

// chosenCaptures remembers which files were stored when there were too many.
type chosenCaptures struct {
	Version int      `json:"version"`
	Names   []string `json:"names"`
}

// chooseCaptures returns the files to store, oldest first. One that was stored before keeps its place.
func (s Session) chooseCaptures(warn warner) ([]captureFile, error) {
	found, err := listCaptures(s.path(capturesDir))
	if err != nil {
		return nil, err
	}
	var list []captureFile
	for name, info := range found {
		if !strings.HasSuffix(name, metaSuffix) && info.Size() > 0 {
			list = append(list, captureFile{name: name, modified: info.ModTime()})
		}
	}
	slices.SortFunc(list, func(a, b captureFile) int {
		return cmp.Or(a.modified.Compare(b.modified), cmp.Compare(a.name, b.name))
	})
	path := s.path("captures.json")
	var before chosenCaptures
	_ = workspace.ReadJSON(path, 1, &before) // Without it, age alone decides.
	if extra := len(list) - maxCaptures; extra > 0 {
		warn("A session keeps %d spec captures: %d more were left out.", maxCaptures, extra)
		for i := len(list) - 1; i >= 0 && len(list) > maxCaptures; i-- {
			if !slices.Contains(before.Names, list[i].name) {
				list = slices.Delete(list, i, i+1)
			}
		}
	}
	chosen := chosenCaptures{Version: 1}
	for _, file := range list {
		chosen.Names = append(chosen.Names, file.name)
	}
	if slices.Equal(chosen.Names, before.Names) {
		return list, nil
	}
	return list, workspace.WriteJSON(path, chosen)
}

// capture writes one capture as a material. touched gives the files that the session read or wrote.
func (e *emitter) capture(file captureFile, touched func() []string) error {
	path := e.session.path(capturesDir, file.name)
	data, err := files.ReadLimited(path, maxFile)
	if err != nil {
		e.warn("The capture %q is unreadable or over %d MiB: it was left out.", file.name, maxFile>>20)
		return nil
	}
	stored := e.materialFile(file.name, data)
	material := stream.Material{CapturedAt: file.modified.UTC()}
	var originals []string
	if isSVG := strings.EqualFold(filepath.Ext(file.name), ".svg"); stored.Base64 != nil || isSVG || content.IsPDF(data) {
		meta, _ := files.ReadLimited(path+metaSuffix, maxLocalSource)
		text, _ := content.Decode(meta)
		parseHeader(text).describe(&material)
		material.Kind = kindDocument
		if isSVG || content.ImageExtension(data) != "" {
			material.Kind = kindImage
		}
		originals = []string{stored.Text}
	} else if originals = e.textCapture(&material, &stored, touched); originals == nil {
		return nil
	}
	material.ID = e.nextID()
	material.Files = []stream.MaterialFile{stored}
	for _, text := range originals {
		e.copies.AddText(material.ID, text)
	}
	if material.Kind == kindImage || stored.Base64 != nil || content.IsPDF(data) {
		e.copies.AddBinary(material.ID, data)
	}
	return e.out.Write(stream.MaterialType, material)
}

// textCapture fills in the material and its file. It returns the texts whose
// copies the material stands for, or nil if there is nothing to store.
func (e *emitter) textCapture(material *stream.Material, file *stream.MaterialFile, touched func() []string) []string {
	front, body := splitCapture(file.Text)
	parseHeader(front).describe(material)
	originals := []string{file.Text, body}
	// Some agents show the instruction to their model with HTML escapes.
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(placeholder)
	if rest := strings.NewReplacer(placeholder, "", escaped, "").Replace(body); rest != body {
		body = strings.TrimLeft(rest, "\r\n")
		originals = []string{body}
	}
	data, modified, err := e.session.readLocalSource(material.URI, touched)
	source, form := content.Decode(data)
	switch empty := strings.TrimSpace(body) == ""; {
	case err == nil && strings.TrimSpace(source) != "":
		body = source
		originals = []string{source}
		material.CapturedAt = modified.UTC()
		file.Readable += content.Readable(data, form)
	case empty && material.URI != "":
		e.warn("The capture %q was left out: its source %s.", file.Path, whyUnread(err))
		return nil
	case empty:
		return nil
	}
	file.Text = front + body
	if isHTML(body) {
		file.Path = strings.TrimSuffix(file.Path, filepath.Ext(file.Path)) + ".html"
		file.Text = body
	}
	return originals
}

var (
	errNotLocal = errors.New("is no local file")
	errOutside  = errors.New("is outside the repository, and the session neither read nor wrote it")
	errNotText  = errors.New("is not a regular text file of up to 1 MiB")
)

func whyUnread(err error) string {
	if err == nil {
		return "is empty"
	}
	return err.Error()
}

// readLocalSource returns only errors that are fit for the evidence.
func (s Session) readLocalSource(uri string, touched func() []string) ([]byte, time.Time, error) {
	root := s.specFolder().root
	if start, ok := s.startCheckout(); ok {
		root = start.Root
	}
	path, ok := localPath(uri, root, s.Workspace.Env.Home())
	if !ok {
		return nil, time.Time{}, errNotLocal
	}
	// The rule is about the file that is really read, wherever links lead.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, time.Time{}, errNotLocal
	}
	if !s.inProject(root, path) && !slices.ContainsFunc(touched(), func(file string) bool { return files.Resolve(file) == path }) {
		return nil, time.Time{}, errOutside
	}
	info, statErr := os.Stat(path)
	data, err := files.ReadLimited(path, maxLocalSource)
	_, form := content.Decode(data)
	if statErr != nil || err != nil || form == content.Binary {
		return nil, time.Time{}, errNotText
	}
	return data, info.ModTime(), nil
}

// inProject leaves out git's files and ours. A project that is the home folder
// (a dotfiles repository, or trace run outside git) vouches for nothing.
func (s Session) inProject(root, path string) bool {
	if _, private := files.Within(files.Resolve(s.Workspace.Dir), path); private {
		return false
	}
	for _, dir := range []string{root, s.Workspace.Root} {
		rel, inside := files.Within(files.Resolve(dir), path)
		if inside && !holdsHome(dir, s.Workspace.Env.Home()) && !slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git") {
			return true
		}
	}
	return false
}

func holdsHome(dir, home string) bool {
	_, holds := files.Within(files.Resolve(dir), files.Resolve(home))
	return home != "" && holds
}

func localPath(uri, root, home string) (string, bool) {
	if strings.HasPrefix(strings.ToLower(uri), "file:") {
		parsed, err := url.Parse(uri)
		if err != nil || (parsed.Host != "" && parsed.Host != "localhost") {
			return "", false
		}
		uri = parsed.Path
		if filepath.VolumeName(strings.TrimPrefix(uri, "/")) != "" {
			uri = uri[1:]
		}
	}
	if rest, ok := strings.CutPrefix(uri, "~/"); ok {
		return filepath.Join(home, rest), home != ""
	}
	// Even to look at a network path would make Windows contact its host.
	if uri == "" || strings.Contains(uri, "://") || strings.HasPrefix(filepath.ToSlash(uri), "//") {
		return "", false
	}
	if filepath.IsAbs(uri) {
		return filepath.Clean(uri), true
	}
	return filepath.Join(root, uri), true
}

func isHTML(body string) bool {
	body = strings.TrimLeft(body, "\uFEFF \t\r\n")
	start := strings.ToLower(body[:min(len(body), 16)])
	return strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html")
}
