package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	_ "embed"
	"encoding/pem"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed person.txtar
var personsEdits []byte

// story is a few weeks of a small project, told to out as it happens.
type story struct {
	*player
	out   io.Writer
	today time.Time
}

func (s story) play() {
	s.weeksAgo(6)
	s.past()

	s.weeksAgo(5)
	s.run("trace", "init", "--claude", "--share", "attribution", "--sign-key", s.makeKeys())
	s.tell("A person", "runs trace init, and asks about the past")
	s.show("import")
	s.show("why", pastFile+":5")
	fmt.Fprint(s.out, "\nFrom here on, the real hooks record:\n\n")
	s.person("start", "writes a webhook sender, and commits", "Deliver webhooks")

	s.weeksAgo(4)
	s.person("spec", "writes a spec, and commits", "Specify retries")

	s.weeksAgo(3)
	s.agent()
	s.person("review", "adds a function, and commits", "Retry failed deliveries")

	s.weeksAgo(2)
	s.agent()
	s.person("tests", "adds one more test, and commits", "Test the backoff")

	s.weeksAgo(1)
	s.agent()
	s.commit("Sign deliveries")

	s.weeksAgo(0)
	s.person("docs", "extends the README, commits and pushes", "Explain how to rotate a key")
	s.run("git", "push", "-q")
}

func (s story) weeksAgo(weeks int) { s.now = s.today.AddDate(0, 0, -7*weeks).Add(-time.Hour) }

func (s story) edit(step string) {
	for _, file := range txtar.Parse(personsEdits).Files {
		if path, ok := strings.CutPrefix(file.Name, step+"/"); ok {
			s.append(filepath.Join(s.project, path), string(file.Data))
		}
	}
}

func (s story) person(step, what, subject string) {
	s.edit(step)
	s.commit(subject)
	s.tell("A person", what)
}

func (s story) agent() {
	sentence, _, _ := strings.Cut(s.turn(), ". ")
	s.tell("Claude Code", fmt.Sprintf("is asked: %q", sentence))
}

func (s story) tell(who, what string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "  %s  %s %s\n", s.now.Format("Jan _2"), who, what)
	}
}

func (s story) publicKey() string { return filepath.Join(s.home, "key.pub") }

// makeKeys writes a new pair, and returns the path of the private one.
func (s story) makeKeys() string {
	public, private, err := ed25519.GenerateKey(nil)
	s.fail(err)
	der, err := x509.MarshalPKIXPublicKey(public)
	s.fail(err)
	s.write(s.publicKey(), string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})))
	der, err = x509.MarshalPKCS8PrivateKey(private)
	s.fail(err)
	path := filepath.Join(s.home, "key")
	s.write(path, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	return path
}

// newSecret has the shape of a GitHub token, and opens nothing.
func newSecret() string { return "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[:36] }
