package ownership_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

// projectWith is newProject with some real programs on its PATH.
func projectWith(t *testing.T, programs ...string) project {
	t.Helper()
	t.Parallel()
	links := t.TempDir()
	folders := slices.Concat(filepath.SplitList(os.Getenv("TRACE_TEST_REWRITERS")), filepath.SplitList(os.Getenv("PATH")))
	for _, name := range programs {
		n := slices.IndexFunc(folders, func(folder string) bool {
			_, err := exec.LookPath(filepath.Join(folder, name))
			return err == nil
		})
		if n < 0 {
			t.Skipf("%s is not installed: see .ci/tools.sh", name)
		}
		require.NoError(t, os.Symlink(filepath.Join(folders[n], name), filepath.Join(links, name)))
	}
	return project{tools.NewWorldIn(t, t.TempDir(), tools.Bin(t), links)}.start()
}

// expectAll checks that every line of a file has one owner.
func (p project) expectAll(name, owner string) {
	p.T.Helper()
	p.expect(name, strings.Repeat(owner, strings.Count(p.Git("show", "HEAD:"+name), "\n")+1))
}

const script = `import { b, a } from './letters'
const options = {'retries': 3, 'delay': 10 * 2 % 7, 'name': 'it\'s'}
export const load = async id => {
    const rows = await fetchAllTheRows('a rather long name of a table', options.retries, options.delay, id)
    if (rows.length && options.retries || options.delay) return rows.map(row => row.name).filter(name => name != 'none').sort().reverse()
    return rows.length > options.retries + options.delay + 1000000 && rows[0].name !== 'a rather long name'
}
export const View = props => {
    return <div className='view'>
        <span>{props.name}</span>
    </div>
}
const since = (new Date).getTime() * 1.50 + 1E5 // in the name of speed
load(1).then(rows => {
    console.log('loaded', rows)
})
`

const module = `import sys, os, re
from typing import Optional, Any, List
import json
def load(name: Optional[str], default: Any = 'none'):
    '''Reads a setting.'''
    if (name is None):
        return (default)
    found = os.environ.get(name) is not None and os.environ.get(name) != 'a rather long value' and len(sys.argv) > 1
    return json.dumps({'name': name, 'found': found, 'default': default, 'arguments': sys.argv, 'more': True})
class Store:
    limit = 10; step = 2
    name = U'store' + F'{limit * 1E5 + 1.}'; rate = 1E5 + .5
    def size(self): return self.limit
`

const notes = `The name
========
* first name
* __second__ one
***
1) a name
1) another

name | size
-|-
snake\_case | 2
`

const page = `<!DOCTYPE html>
<DIV CLASS=name id=top><a href=name.html>Up</a></DIV>
<style>
A:HOVER{COLOR:#FFF;margin:0 .50EM 1.0px}
.name{padding:0 .5rem}
</style>
`

const source = `package name
import ("os"; "fmt")
type name struct { a int; b int }
var names = []name{name{1, 2}, name{3, 4}}
func show(s []name) { for i, _ := range s[1:len(s)] { fmt.Println(i, 0XFF); os.Exit(1); }; } // each name
`

func TestRealFormattersKeepOwners(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ program, suffix, text, command string }{
		{"prettier", ".jsx", script, "prettier --write ai.jsx mine.jsx"},
		{"ruff", ".py", module, "ruff check -qn --select I,E401,F401 --fix ai.py mine.py && ruff format -n ai.py mine.py"},
		{"prettier", ".md", notes, "prettier --write ai.md mine.md"},
		{"prettier", ".html", page, "prettier --write ai.html mine.html"},
		{"gofmt", ".go", source, "gofmt -s -w ai.go mine.go"},
	} {
		for _, when := range []string{"on save", "in a later commit", "by the agent"} {
			t.Run(c.program+c.suffix+" "+when, func(t *testing.T) {
				p := projectWith(t, c.program, "node")
				s := p.agent()
				s.Write("ai"+c.suffix, c.text)
				p.Write("mine"+c.suffix, strings.ReplaceAll(c.text, "name", "title"))
				if when == "in a later commit" {
					p.Commit("Write")
				}
				if when == "by the agent" {
					s.Sh(c.command)
				} else {
					p.Sh(c.command)
				}
				require.NotEqual(t, c.text, p.Read("ai"+c.suffix))
				p.Commit("Format")
				p.expectAll("ai"+c.suffix, "A")
				p.expectAll("mine"+c.suffix, "H")
			})
		}
	}
}

func (p project) preCommitHook(command string) {
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n"+command+"\n")
	p.Must("chmod", "+x", ".git/hooks/pre-commit")
}

func TestLintStagedKeepsOwners(t *testing.T) {
	p := projectWith(t, "lint-staged", "prettier", "node")
	p.Write(".lintstagedrc", `{"*.jsx": "prettier --write"}`)
	p.preCommitHook("lint-staged --quiet")
	s := p.agent()
	s.Write("view.jsx", script)
	p.add("view.jsx", "stop('now')\n")
	p.Commit("Add a view")
	require.Contains(t, p.Read("view.jsx"), `stop("now");`)
	p.expect("view.jsx", "A+H")
	p.expectTrailer(s)
}

func TestWhatAHookRewritesIsNotHuman(t *testing.T) {
	p := newProject(t)
	p.preCommitHook("sed -i.old 's/^let /const /' code.js && rm code.js.old && git add code.js")
	p.agent().Write("code.js", "let limit = 1\nrun(limit)\n")
	p.add("code.js", "stop()\n")
	p.Commit("Add code")
	p.expect("code.js", "U A H")
}

func TestWhatAFilterRewritesIsNotHuman(t *testing.T) {
	t.Parallel()
	for attribute, want := range map[string]string{"working-tree-encoding=ISO-8859-1": "U A H", "filter=upper": "[AU] A H"} {
		t.Run(attribute, func(t *testing.T) {
			p := newProject(t)
			p.Git("config", "filter.upper.clean", "sed s/name/NAME/")
			p.Write(".gitattributes", "*.txt "+attribute+"\n")
			p.agent().Write("words.txt", "name = café\nsize = 1\n")
			p.add("words.txt", "mine = 2\n")
			p.Commit("Add words")
			p.expect("words.txt", want)
		})
	}
}

func notebook(sources ...any) string {
	var cells []any
	for n, source := range sources {
		cells = append(cells, map[string]any{
			"cell_type": "code", "execution_count": n + 1, "id": string(rune('a' + n)), "metadata": struct{}{}, "outputs": []any{}, "source": source,
		})
	}
	data, _ := json.MarshalIndent(map[string]any{"cells": cells, "metadata": struct{}{}, "nbformat": 4, "nbformat_minor": 5}, "", " ")
	return string(data) + "\n"
}

func TestNbstripoutKeepsOwners(t *testing.T) {
	p := projectWith(t, "nbstripout")
	p.Must("nbstripout", "--install")
	mine := []string{"mine = 1\n", "mine += 2"}
	p.Write("n.ipynb", notebook(mine))
	p.Commit("Add a notebook")
	p.agent().Write("n.ipynb", notebook(strings.Join(mine, ""), "theirs = 1\n\ntheirs += 2"))
	p.Commit("Add a cell")
	want := ""
	for line := range strings.SplitSeq(p.Git("show", "HEAD:n.ipynb"), "\n") {
		switch {
		case strings.Contains(line, "mine"):
			want += "H"
		case strings.Contains(line, "theirs"):
			want += "A"
		default:
			want += "[AHU]"
		}
	}
	require.Contains(t, want, "A[AHU]A", "nbstripout spells a cell line by line")
	p.expect("n.ipynb", want)
	p.expectAdded("HEAD~..HEAD", 11, 0)
}

func TestJujutsu(t *testing.T) {
	p := projectWith(t, "jj")
	p = project{p.With("JJ_USER=Dev", "JJ_EMAIL=dev@example.com", "JJ_EDITOR=true")}
	p.Sh("jj git init --colocate")
	s := p.agent()
	insert(s, line("old", 4), lines("ai", 3))
	p.add("app", lines("mine", 2))
	p.Sh("jj commit -m Extend")
	p.expect("app", "HHHH AAA HH")

	p.add("app", line("later", 1))
	p.Sh("jj commit -m Later")
	p.expect("app", "HHHH AAA HH H")
	insert(s, line("later", 1), line("last", 1))
	p.Sh("jj squash && jj squash --from @- --into @-- -u && jj describe @- -m Reworded")
	p.expect("app", "HHHH AAA HH H A")

	p.Sh("jj bookmark set work -r @- --allow-backwards && git push -q origin work")
	p.expectEvidence(s, counts{AI: 4, Human: 3, Generated: 4})
	assert.Contains(t, p.Run("trace", "doctor").Stdout, "jj git push")
}
