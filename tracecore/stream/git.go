package stream

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

// Git is the repository and the commit that the evidence speaks of. A later
// git record replaces an earlier one.
type Git struct {
	Repository string   `json:"repository,omitempty"`
	Branch     string   `json:"branch,omitempty"`
	WorkDir    string   `json:"work_dir,omitempty"`
	Remotes    []Remote `json:"remotes,omitempty"`
	Head       *Commit  `json:"head,omitempty"` // nil before the first commit
}

// Remote is a named URL.
type Remote struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Commit describes one commit.
type Commit struct {
	ID          string `json:"id"`
	AuthorName  string `json:"author_name"`
	AuthorEmail string `json:"author_email"`
	Date        string `json:"date"`
	Message     string `json:"message"`
}

// DescribeGit builds the git record for a revision of the checkout at runner.Dir.
func DescribeGit(ctx context.Context, runner git.Runner, rev string) (Git, error) {
	record := Git{WorkDir: runner.Dir, Remotes: remotes(ctx, runner)}
	for _, remote := range record.Remotes {
		if record.Repository == "" || remote.Name == "origin" {
			record.Repository = remote.URL
		}
	}
	out, err := runner.Line(ctx, "log", "-1", "--no-show-signature", "--encoding=UTF-8",
		"--format=%H%x00%an%x00%ae%x00%aI%x00%B", "--end-of-options", rev, "--")
	fields := strings.SplitN(out, "\x00", 5)
	if err != nil || len(fields) != 5 {
		if branch, unborn := runner.Line(ctx, "symbolic-ref", "--short", "HEAD"); rev == "HEAD" && unborn == nil {
			record.Branch = branch
			return record, nil
		}
		return Git{}, fmt.Errorf("%q is not a commit of this repository", rev)
	}
	record.Head = &Commit{ID: fields[0], AuthorName: fields[1], AuthorEmail: fields[2], Date: fields[3], Message: fields[4]}
	name, _ := runner.Line(ctx, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", rev)
	if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
		record.Branch = branch
	}
	return record, nil
}

func remotes(ctx context.Context, runner git.Runner) []Remote {
	// It exits 1 when there is no remote.
	out, _ := runner.Output(ctx, "config", "-z", "--get-regexp", `^remote\..*\.url$`)
	var list []Remote
	for pair := range strings.SplitSeq(string(out), "\x00") {
		if key, address, ok := strings.Cut(pair, "\n"); ok {
			name := strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url")
			list = append(list, Remote{Name: name, URL: withoutLogin(address)})
		}
	}
	return list
}

// withoutLogin drops the user of an HTTP URL too, since that is often a token.
func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return address
	}
	parsed.User = nil
	return parsed.String()
}
