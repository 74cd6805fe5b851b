package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

// The CLI attests the commit and the remotes of the folder that it runs in,
// unredacted, and loads a contract from a file of that name there. So it runs
// in an empty folder, whose repository holds only what may leave.

const sha1Length = 40

// head is the commit that a set speaks of, as redaction left it.
type head struct {
	id          string
	AuthorName  string          `json:"author.name"`
	AuthorEmail string          `json:"author.email"`
	Date        time.Time       `json:"date"`
	Message     string          `json:"message"`
	Remotes     []stream.Remote `json:"remotes"`
}

// stage makes dir a repository at the latest commit of the sets that may leave. With none, dir stays empty.
func stage(ctx context.Context, ws workspace.Workspace, dir string, sets []queuedSet) error {
	var latest head
	for _, set := range sets {
		h := headOf(set)
		if h.Date.After(latest.Date) && mayLeave(ctx, ws, set, h) {
			latest = h
		}
	}
	if latest.id != "" {
		return writeRepository(ctx, ws, dir, latest)
	}
	for parent := files.Resolve(dir); parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		if _, err := os.Stat(filepath.Join(parent, ".git")); err == nil {
			return fmt.Errorf("the temporary folder lies in the repository %s, whose commit the CLI would send: point TMPDIR elsewhere", parent)
		}
	}
	return nil
}

func headOf(set queuedSet) head {
	var statement struct {
		Subject []struct {
			Name        string
			Annotations head
		}
	}
	_ = json.Unmarshal(set.Statement, &statement) // What does not parse names no commit.
	for _, subject := range statement.Subject {
		if subject.Name == "git.head" {
			subject.Annotations.id = set.Head
			return subject.Annotations
		}
	}
	return head{}
}

// mayLeave reports whether a commit was pushed, and redaction found nothing in it.
func mayLeave(ctx context.Context, ws workspace.Workspace, set queuedSet, h head) bool {
	// The CLI cannot attest a SHA-256 id.
	if !ws.InGit() || len(h.id) != sha1Length {
		return false
	}
	if set.Once {
		branch, _ := ws.Git().Line(ctx, "for-each-ref", "--count=1", "--contains="+h.id, "refs/remotes/")
		if branch == "" {
			return false
		}
	}
	original, err := stream.DescribeGit(ctx, ws.Git(), h.id)
	if err != nil {
		return false
	}
	commit := original.Head
	return commit.Message == h.Message && commit.AuthorName == h.AuthorName && commit.AuthorEmail == h.AuthorEmail
}

// writeRepository lays the folder out by hand, since git init follows settings that the CLI may not read, such as reftable.
func writeRepository(ctx context.Context, ws workspace.Workspace, dir string, h head) error {
	commit, err := ws.Git().Output(ctx, "--no-replace-objects", "cat-file", "commit", h.id)
	gitDir := filepath.Join(dir, ".git")
	err = errors.Join(err,
		os.MkdirAll(filepath.Join(gitDir, "objects"), files.PrivateDir),
		os.MkdirAll(filepath.Join(gitDir, "refs"), files.PrivateDir),
		os.WriteFile(filepath.Join(gitDir, "config"), []byte("[core]\n\trepositoryformatversion = 0\n\tbare = false\n"), files.PrivateFile),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(h.id+"\n"), files.PrivateFile))
	if err != nil {
		return err
	}
	staged := git.Runner{Dir: dir, Env: git.Detached(ws.Env)}
	err = staged.Run(ctx, bytes.NewReader(commit), nil, "hash-object", "-w", "--literally", "-t", "commit", "--stdin")
	for _, remote := range h.Remotes {
		if address := publicURL(remote.URL); address != "" {
			err = errors.Join(err, staged.Run(ctx, nil, nil, "config", "--local", "remote."+remote.Name+".url", address))
		}
	}
	return err
}

// publicURL returns a remote's address with no login, in a form that the CLI parses. It is "" for a local path.
func publicURL(address string) string {
	if login, path, ok := strings.Cut(address, ":"); ok && strings.Contains(login, "@") {
		if strings.HasPrefix(login, "git@") {
			return address
		}
		address = "ssh://" + login + "/" + strings.TrimPrefix(path, "/")
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host + parsed.EscapedPath()
}
