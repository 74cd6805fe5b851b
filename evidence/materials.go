package evidence

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/stream"
)

const (
	maxArchive     = 5 << 20
	maxTitle       = 120
	maxDescription = 300
	specPrefix     = "chainloop.spec."
	evidenceKind   = "EVIDENCE"
)

type spooledMaterial struct {
	Material
	section
}

func (a *assembly) addMaterial(material stream.Material) error {
	for _, file := range material.Files {
		if !fs.ValidPath(file.Path) {
			return fmt.Errorf("the material file %q leaves its folder", file.Path)
		}
	}
	material.Files = slices.DeleteFunc(material.Files, func(file stream.MaterialFile) bool {
		// A secret cannot be cut out of bytes that redaction saw only in part.
		leaks := strings.Contains(file.Readable, stream.PlaceholderStart)
		if leaks {
			a.document.Warnings = append(a.document.Warnings, fmt.Sprintf("The file %q was left out: it holds a secret.", file.Path))
		}
		return leaks
	})
	if a.pending != nil && a.pending.ID == material.ID {
		a.pending.Files = append(a.pending.Files, material.Files...)
		return nil
	}
	err := a.flushMaterial()
	a.pending = &material
	return err
}

func (a *assembly) flushMaterial() (err error) {
	m := a.pending
	a.pending = nil
	if m == nil || len(m.Files) == 0 {
		return nil
	}
	spec := Spec{
		Kind: m.Kind, Role: m.Role, URI: m.URI, CapturedAt: m.CapturedAt,
		Title: cut(m.Title, maxTitle), Description: cut(m.Description, maxDescription),
	}
	annotations := map[string]string{
		"session_id": a.session, "kind": spec.Kind, "uri": spec.URI, "role": spec.Role, "title": spec.Title, "description": spec.Description,
	}
	if m.Skill != nil {
		return a.addSkill(m, spec, annotations)
	}
	file := path.Base(m.Files[0].Path)
	name := a.materialName(slug(strings.TrimSuffix(file, path.Ext(file)), 40))
	spec.Digest, err = a.keep(name, file, bytesOf(m.Files[0]), annotations)
	a.digests[m.ID] = spec.Digest
	a.document.Specs = append(a.document.Specs, spec)
	return err
}

func (a *assembly) addSkill(m *stream.Material, spec Spec, annotations map[string]string) (err error) {
	const definition = "SKILL.md"
	i := slices.IndexFunc(m.Files, func(file stream.MaterialFile) bool { return file.Path == definition })
	if i < 0 || len(bytesOf(m.Files[i])) == 0 {
		a.document.Warnings = append(a.document.Warnings, fmt.Sprintf("The skill %q was left out: it has no definition.", spec.Title))
		return nil
	}
	counts := m.Skill
	stem := slug(spec.Title, 40)
	spec.Skill = &Skill{
		Source: counts.Source, Invocations: counts.ByModel + counts.ByUser,
		ByModel: counts.ByModel, ByUser: counts.ByUser, InSubagents: counts.InSubagents,
	}
	name := a.materialName("skill-" + stem)
	annotations["skill.content"] = "definition"
	spec.Digest, err = a.keep(name, definition, bytesOf(m.Files[i]), annotations)
	a.digests[m.ID] = spec.Digest
	a.document.Specs = append(a.document.Specs, spec)
	if err != nil || counts.DefinitionOnly {
		return err
	}
	packed, err := archive(m.Files)
	if err != nil {
		a.document.Warnings = append(a.document.Warnings, fmt.Sprintf("The skill %q does not fit an archive of 5 MiB: only its %s is stored.", spec.Title, definition))
		return nil
	}
	annotations["skill.content"] = "package"
	spec.Skill.PackageDigest, err = a.keep(a.unique(name+"-pkg"), stem+".tar.gz", packed, annotations)
	return err
}

func (a *assembly) keep(name, file string, data []byte, annotations map[string]string) (digest string, err error) {
	material := spooledMaterial{Material: Material{
		Name: name, File: file, Kind: evidenceKind, Size: int64(len(data)),
		Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(data)), Annotations: map[string]string{},
	}}
	for key, value := range maps.All(annotations) {
		if value != "" {
			material.Annotations[specPrefix+key] = value
		}
	}
	material.section, err = a.spool.add(data)
	a.materials = append(a.materials, material)
	return material.Digest, err
}

func bytesOf(file stream.MaterialFile) []byte {
	if file.Base64 != nil {
		return file.Base64
	}
	return []byte(file.Text)
}

// archive packs files so that the same content gives the same bytes.
func archive(list []stream.MaterialFile) ([]byte, error) {
	slices.SortFunc(list, func(a, b stream.MaterialFile) int { return cmp.Compare(a.Path, b.Path) })
	var packed bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	out := tar.NewWriter(zipped)
	for i := 0; i < len(list) && err == nil && packed.Len() <= maxArchive; i++ {
		data := bytesOf(list[i])
		header := tar.Header{Typeflag: tar.TypeReg, Format: tar.FormatPAX, Name: list[i].Path, Size: int64(len(data)), Mode: 0o644, ModTime: time.Unix(0, 0)}
		if list[i].Executable {
			header.Mode = 0o755
		}
		if err = out.WriteHeader(&header); err == nil {
			_, err = out.Write(data)
		}
	}
	if err = errors.Join(err, out.Close(), zipped.Close()); packed.Len() > maxArchive {
		err = errors.New("the archive is too large")
	}
	return packed.Bytes(), err
}

func (a *assembly) shortID() string { return slug(cut(a.session, 6), 6) }

func (a *assembly) materialName(stem string) string {
	return a.unique("spec-" + a.shortID() + "-" + stem)
}

func (a *assembly) unique(base string) string {
	name := base
	for n := 2; slices.ContainsFunc(a.materials, func(m spooledMaterial) bool { return m.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// slug gives the letters that Chainloop allows in a material's name.
func slug(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return cmp.Or(strings.TrimRight(cut(strings.Join(words, "-"), limit), "-"), "file")
}

func cut(text string, characters int) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), characters)])
}
