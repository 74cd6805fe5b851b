package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/attribution/capture/internal/scripts"
	"github.com/trace/trace/attribution/capture/internal/shell"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// maxMentions bounds the words of a call that are looked up on the disk.
const maxMentions = 200

// material is what a call has to work with, beside its own text.
type material struct {
	scripts []scripts.Script
	// text is that of the call and its scripts.
	text string
	// mentioned lists the files and folders that it names.
	mentioned []string
}

func (o *observer) material(steps []shell.Step) material {
	call := o.event.Call
	m := material{scripts: scripts.Find(steps, o.userHome())}
	texts := append([]string{call.Command}, call.Input...)
	for _, script := range m.scripts {
		texts = append(texts, script.Text)
	}
	m.text = strings.Join(texts, "\n")
	dirs := []string{o.startDir()}
	var paths []string
	for _, step := range steps {
		paths = append(paths, step.Sources...)
		if !slices.Contains(dirs, step.Dir) {
			dirs = append(dirs, step.Dir)
		}
	}
	for _, word := range pathWords(m.text, call.Input) {
		if filepath.IsAbs(word) {
			paths = append(paths, word)
			continue
		}
		for _, dir := range dirs {
			paths = append(paths, filepath.Join(dir, word))
		}
	}
	for _, path := range paths[:min(len(paths), maxMentions)] {
		m.add(path)
	}
	return m
}

// add takes a file that is yet to be made by its folder.
func (m *material) add(path string) {
	for _, name := range []string{path, filepath.Dir(path)} {
		if _, err := os.Lstat(name); err != nil {
			continue
		}
		if name = files.Resolve(name); !slices.Contains(m.mentioned, name) {
			m.mentioned = append(m.mentioned, name)
		}
		return
	}
}

// pathWords returns the words that look like paths. A value of a tool's input may be one with spaces.
func pathWords(text string, input []string) []string {
	words := slices.DeleteFunc(slices.Clone(input), func(value string) bool { return !filepath.IsAbs(value) || strings.Contains(value, "\n") })
	seen := map[string]bool{}
	outsidePath := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-@+", r)
	}
	for word := range strings.FieldsFuncSeq(text, outsidePath) {
		if len(words) < maxMentions && !seen[word] && strings.ContainsAny(word, "/.") {
			seen[word] = true
			words = append(words, word)
		}
	}
	return words
}

// sources saves the scripts and drafts that a call may use in one checkout.
func (o *observer) sources(s *site, m material) []journal.Source {
	var sources []journal.Source
	isRun := map[string]bool{}
	for _, script := range m.scripts {
		isRun[files.Resolve(script.Path)] = true
		sources = append(sources, journal.Source{Kind: journal.SourceScript, Content: o.save(s, versionOf([]byte(script.Text)))})
	}
	// A draft outside the checkout may be reached through a pattern or a variable, so all of them count.
	for _, d := range o.drafts() {
		if isRun[d.Path] {
			continue
		}
		if s.Dir != o.home.Dir {
			d.Content = o.save(s, o.home.load(d.Content))
		}
		sources = append(sources, journal.Source{Kind: journal.SourceDraft, Content: d.Content})
	}
	for _, path := range m.mentioned {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || isRun[path] {
			continue
		}
		if holder, rel := o.locate(path); holder != nil && holder.Dir == s.Dir {
			sources = append(sources, journal.Source{Kind: journal.SourceDraft, Path: rel})
		}
	}
	return sources
}

// allSources adds the call's own text, which is saved only once the call has changed something.
func (o *observer) allSources(call *openCall) []journal.Source {
	state := call.Shell
	var sources []journal.Source
	if state.Command != "" {
		sources = append(sources, journal.Source{Kind: journal.SourceScript, Content: o.save(call.site, versionOf([]byte(state.Command)))})
	}
	if state.Input != "" {
		sources = append(sources, journal.Source{Kind: journal.SourceInput, Content: o.save(call.site, versionOf([]byte(state.Input)))})
	}
	return append(sources, state.Sources...)
}
