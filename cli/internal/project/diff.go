package project

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/redaction"
	"github.com/trace/trace/tracecore/files"
)

// Change is one file of a diff. Its text is redacted.
type Change struct {
	Path string `json:"path"`
	// OldPath is set for a rename.
	OldPath string `json:"old_path,omitempty"`
	// Status is added, deleted, renamed or modified.
	Status  string `json:"status"`
	LeftOut string `json:"left_out,omitempty"`
	// Ranges cover the added lines, by their numbers in the new file.
	Ranges []attribution.Range `json:"ranges"`
	Hunks  []Hunk              `json:"hunks"`
}

// Hunk is a run of changed lines with their context.
type Hunk struct {
	Header string     `json:"header"`
	Lines  []DiffLine `json:"lines"`
}

// DiffLine is one line of a hunk.
type DiffLine struct {
	// Sign is "+", "-" or " ".
	Sign string `json:"sign"`
	Text string `json:"text"`
	// Number, which counts in the new file, and Owner are set for an added line.
	Number int              `json:"line,omitempty"`
	Owner  attribution.Kind `json:"owner,omitempty"`
	// Label is the owner in short, for a gutter.
	Label string `json:"-"`
}

// Diff compares what git diff would for the same revisions, at some paths from the root or at all.
// With none it compares the working tree with HEAD. The working tree includes its untracked files.
func (p *Project) Diff(ctx context.Context, revisions, paths []string) ([]Change, error) {
	if _, err := p.redactor(); err != nil {
		return nil, err
	}
	from, to, err := p.sides(ctx, revisions)
	if err != nil {
		return nil, err
	}
	args := []string{
		"-c", "diff.suppressBlankEmpty=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative",
		"--find-renames", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/", from,
	}
	if to != "" {
		args = append(args, to)
	}
	patch, err := p.Workspace.Git().Output(ctx, slices.Concat(args, []string{"--"}, paths)...)
	if err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return nil, fmt.Errorf("git's diff cannot be read: %w", err)
	}
	blamed, err := p.blameChanged(ctx, to, parsed)
	if err != nil {
		return nil, err
	}
	changes := []Change{}
	for _, file := range parsed {
		var before []byte
		if !file.IsNew && len(file.TextFragments) > 0 {
			before, _ = p.Content(ctx, from, file.OldName) // A submodule has none.
		}
		changes = append(changes, p.change(file, string(files.TrimBOM(before)), blamed[file.NewName]))
	}
	if to != "" {
		return changes, nil
	}
	untracked, err := p.untracked(ctx, paths)
	return append(changes, untracked...), err
}

// sides returns the two ends of a diff. The second is "" for the working tree.
func (p *Project) sides(ctx context.Context, revisions []string) (from, to string, err error) {
	emptyTree := func() (string, error) { return p.Workspace.Git().Line(ctx, "hash-object", "-t", "tree", "--stdin") }
	r, err := p.ParseRange(ctx, revisions)
	switch {
	case err != nil && len(revisions) == 0:
		from, err = emptyTree() // Before the first commit, everything is new.
		return from, "", err
	case err != nil:
		return "", "", err
	case r.Base() != "":
		return r.Base(), r.Tip, nil
	case len(r.Revs) == 2:
		return r.Revs[0], r.Revs[1], nil
	case len(r.Revs) > 2:
		return "", "", fmt.Errorf("%q has more than two ends: give a range such as main...HEAD", r.Name)
	case strings.HasSuffix(r.Name, "^!"):
		from, err = emptyTree() // The commit has no parent.
		return from, r.Tip, err
	}
	return r.Tip, "", nil
}

// blameChanged reads the new side of each file that has lines to show.
func (p *Project) blameChanged(ctx context.Context, rev string, changed []*gitdiff.File) (map[string]File, error) {
	const submodule = 0o160000
	var paths []string
	for _, file := range changed {
		if !file.IsDelete && len(file.TextFragments) > 0 && cmp.Or(file.NewMode, file.OldMode) != submodule {
			paths = append(paths, file.NewName)
		}
	}
	blamed := map[string]File{}
	if rev == "" || len(paths) == 0 {
		for _, path := range paths {
			file, err := p.Blame(ctx, "", path)
			if err != nil {
				return nil, err
			}
			blamed[path] = file
		}
		return blamed, nil
	}
	blames, err := p.BlameAll(ctx, rev, paths)
	if err != nil {
		return nil, err
	}
	for _, blame := range blames {
		content, err := p.Content(ctx, rev, blame.Path)
		if err != nil {
			return nil, err
		}
		blamed[blame.Path] = File{Blame: blame, Lines: linesOf(content, blame)}
	}
	return blamed, nil
}

// untracked shows each file that git neither tracks nor ignores as a new one.
func (p *Project) untracked(ctx context.Context, paths []string) ([]Change, error) {
	listed, err := p.Workspace.Git().Output(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for path := range strings.SplitSeq(string(listed), "\x00") {
		if path == "" || strings.HasSuffix(path, "/") { // A folder is another repository.
			continue
		}
		file, err := p.Blame(ctx, "", path)
		if err != nil {
			p.warn(err.Error())
			continue
		}
		whole := &gitdiff.TextFragment{NewPosition: 1, NewLines: int64(len(file.Lines))}
		for _, line := range file.Lines {
			whole.Lines = append(whole.Lines, gitdiff.Line{Op: gitdiff.OpAdd, Line: line})
		}
		added := &gitdiff.File{NewName: path, IsNew: true}
		if len(whole.Lines) > 0 && file.LeftOut != record.Oversized {
			added.TextFragments = []*gitdiff.TextFragment{whole}
		}
		changes = append(changes, p.change(added, "", file))
	}
	return changes, ctx.Err()
}

func (p *Project) change(file *gitdiff.File, before string, after File) Change {
	c := Change{
		Path: p.Redacted(cmp.Or(file.NewName, file.OldName)), Status: "modified", LeftOut: after.LeftOut,
		Ranges: []attribution.Range{}, Hunks: []Hunk{},
	}
	switch {
	case file.IsNew:
		c.Status = "added"
	case file.IsDelete:
		c.Status = "deleted"
	case file.IsRename:
		c.Status = "renamed"
		c.OldPath = p.Redacted(file.OldName)
	}
	if file.IsBinary {
		c.LeftOut = record.Binary
	}
	oldText := p.redactedLines(before)
	newText := p.redactedLines(strings.Join(after.Lines, "\n"))
	for _, fragment := range file.TextFragments {
		hunk := Hunk{Header: fmt.Sprintf("@@ -%d,%d +%d,%d @@", fragment.OldPosition, fragment.OldLines, fragment.NewPosition, fragment.NewLines)}
		oldNumber := int(fragment.OldPosition)
		newNumber := int(fragment.NewPosition)
		for _, line := range fragment.Lines {
			shown := DiffLine{Sign: line.Op.String()}
			if line.New() {
				shown.Text = newText(newNumber, line.Line)
			} else {
				shown.Text = oldText(oldNumber, line.Line)
			}
			if line.Op == gitdiff.OpAdd {
				owned := c.own(newNumber, after.Ranges)
				shown.Number = newNumber
				shown.Owner = owned.Kind
				shown.Label = strings.TrimSpace(string(owned.Kind)+" "+owned.Agent) + Caveat(owned)
			}
			if line.Old() {
				oldNumber++
			}
			if line.New() {
				newNumber++
			}
			hunk.Lines = append(hunk.Lines, shown)
		}
		c.Hunks = append(c.Hunks, hunk)
	}
	return c
}

// redactedLines redacts a whole file, since a hunk may show only the middle of a secret.
// Its result gives a line by its number, or else what the diff has for it.
func (p *Project) redactedLines(content string) func(number int, inDiff string) string {
	var lines []string
	if redactor, err := p.redactor(); err == nil && content != "" {
		lines = strings.Split(redaction.Lines(redactor, content), "\n")
	}
	return func(number int, inDiff string) string {
		if number > len(lines) {
			return p.Redacted(strings.TrimRight(inDiff, "\r\n"))
		}
		return strings.TrimSuffix(lines[number-1], "\r")
	}
}

// own adds a line to the change's ranges, with the owner that it has among those of its file.
func (c *Change) own(line int, ranges []attribution.Range) attribution.Range {
	owned := attribution.Range{Owner: record.ReasonExcluded.Owner()}
	if at := sort.Search(len(ranges), func(i int) bool { return ranges[i].End >= line }); at < len(ranges) {
		owned = ranges[at]
	}
	if last := len(c.Ranges) - 1; last >= 0 && c.Ranges[last].End == line-1 && owned.Start < line {
		c.Ranges[last].End = line
		return owned
	}
	owned.Start = line
	owned.End = line
	c.Ranges = append(c.Ranges, owned)
	return owned
}
