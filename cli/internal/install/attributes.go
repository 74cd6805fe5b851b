package install

import (
	"bytes"
	"path"

	"github.com/trace/trace/tracecore/files"
)

const attributesComment = "# trace: a shell cannot run these hooks with CRLF line ends\n"

func attributes() string {
	text := attributesComment
	for _, name := range gitHookNames() {
		text += "/" + name + " text=auto eol=lf\n"
	}
	return text
}

// attributesFile is set for a hooks folder that can be committed.
func (g GitHooks) attributesFile() (name string, ok bool) {
	dir, _ := files.Within(g.workspace.Root, g.Dir)
	return path.Join(dir, ".gitattributes"), g.inWorkingTree() && !g.generated()
}

// KeepLineEnds plans to have git check committed shims out with LF. With CRLF
// they would fail every commit, also of a teammate who has no Trace.
func (p *Plan) KeepLineEnds(hooks GitHooks) error {
	name, ok := hooks.attributesFile()
	if !ok {
		return nil
	}
	return p.addLines(hooks.workspace.Root, name, attributes())
}

func (p *Plan) removeLineEnds(hooks GitHooks) error {
	name, ok := hooks.attributesFile()
	if !ok {
		return nil
	}
	return p.remove(hooks.workspace.Root, name, attributesComment, func(content []byte) ([]byte, error) {
		if rest := withoutLines(content, attributes()); len(rest) > 0 || bytes.Equal(rest, content) {
			return append([]byte{}, rest...), nil
		}
		return nil, nil
	})
}
