// Package scripts reads the scripts that a command runs, directly or through others.
package scripts

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/capture/internal/shell"
	"github.com/trace/trace/tracecore/files"
)

const (
	maxScripts = 16
	maxSize    = 512 << 10
)

// Script is a file that a command runs, or the part of it that it runs.
type Script struct {
	Path string
	Text string
}

// Find returns the scripts of a command's steps. Home is the meaning of "~".
func Find(steps []shell.Step, home string) []Script {
	f := finder{home: home}
	f.follow(steps)
	return f.found
}

type finder struct {
	home  string
	found []Script
}

func (f *finder) follow(steps []shell.Step) {
	for _, step := range steps {
		for _, path := range step.Scripts {
			script := Script{Path: path, Text: read(path, step.Tasks)}
			if script.Text == "" || len(f.found) == maxScripts || slices.Contains(f.found, script) {
				continue
			}
			f.found = append(f.found, script)
			f.follow(shell.Parse(commands(script), step.Dir, f.home).Steps)
		}
	}
}

// read returns "" for what is no script of the project or the session. The text of an installed tool is not the model's.
func read(path string, tasks []string) string {
	slashed := filepath.ToSlash(path)
	installed := slices.ContainsFunc([]string{"/node_modules/", "/site-packages/", "/.venv/", "/venv/", "/usr/bin/", "/usr/local/bin/"}, func(folder string) bool {
		return strings.Contains(slashed, folder)
	})
	if installed {
		return ""
	}
	data, err := files.ReadLimited(path, maxSize)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return ""
	}
	data = files.TrimBOM(data)
	if filepath.Base(path) == "package.json" {
		return packageTasks(data, tasks)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// packageTasks returns the commands of the named tasks, with those that run before and after them.
func packageTasks(data []byte, tasks []string) string {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	_ = json.Unmarshal(data, &manifest) // A broken manifest runs nothing.
	var text strings.Builder
	for _, task := range tasks {
		for _, name := range []string{"pre" + task, task, "post" + task} {
			if command := manifest.Scripts[name]; command != "" {
				text.WriteString(command + "\n")
			}
		}
	}
	return text.String()
}

// commands returns the part of a script that a shell runs.
func commands(script Script) string {
	name := strings.ToLower(filepath.Base(script.Path))
	first, _, _ := strings.Cut(script.Text, "\n")
	if strings.HasSuffix(name, "makefile") || name == "justfile" || filepath.Ext(name) == ".mk" {
		return recipes(script.Text)
	}
	if strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh") {
		return ""
	}
	if name == "package.json" || slices.Contains([]string{"", ".sh", ".bash", ".zsh"}, filepath.Ext(name)) {
		return script.Text
	}
	return ""
}

// recipes returns the indented lines of a makefile.
func recipes(makefile string) string {
	var text strings.Builder
	for line := range strings.Lines(makefile) {
		if line[0] == '\t' || line[0] == ' ' {
			text.WriteString(strings.TrimLeft(line, " \t@-"))
		} else if _, recipe, inline := strings.Cut(line, "; "); inline {
			text.WriteString(strings.TrimLeft(recipe, " \t@-"))
		}
	}
	return text.String()
}
