package evidence

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// planter makes a different secret for each place, so that no place is saved by another's finding.
type planter struct{ places map[string]string }

func (p planter) random(place string, size int) string {
	var text string
	for len(text) < size {
		sum := sha256.Sum256(fmt.Append(nil, len(p.places), text))
		text += strings.NewReplacer("+", "", "/", "").Replace(base64.RawStdEncoding.EncodeToString(sum[:]))
	}
	p.places[text[:size]] = place
	return text[:size]
}

func (p planter) token(place string) string { return "gh" + "p_" + p.random(place, 36) }

// weak is too short for its copies to be looked for.
func (p planter) weak(place string) string {
	secret := fmt.Sprintf("tiger%dx9", 100+len(p.places))
	p.places[secret] = place
	return secret
}

// everyKind is a text with a secret of each kind.
func (p planter) everyKind(place string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte("export GITHUB=" + p.token(place)))
	p.places[encoded[24:60]] = place + ", base64"
	nested, _ := json.Marshal(fields{"body": `{"client_secret":"` + p.weak(place+", nested JSON") + `"}`})
	return strings.Join([]string{
		"postgres://app:" + p.weak(place+", URL") + "!#@db.example.com/app",
		"Server=db;Uid=sa;Pwd=" + p.weak(place+", connection string") + ";",
		"SMTP_PASS=" + p.weak(place+", .env"),
		"mysql -uroot -p" + p.weak(place+", command"),
		"Authorization: Bearer " + p.weak(place+", header"),
		"Cookie: sid=" + p.weak(place+", cookie"),
		`{"name": "DB_PASSWORD", "value": "` + p.weak(place+", pair") + `"}`,
		"sk-" + "ant-oat01-" + p.random(place+", AI key", 95),
		"(\x1b[1m" + p.token(place+", colour") + "\x1b[0m),",
		string(nested), encoded, wide(" " + p.token(place+", UTF-16") + " "),
		"-----BEGIN RSA PRIV" + "ATE KEY-----", p.random(place+", cut key", 64), p.random(place+", cut key", 64),
	}, "\n") + "\n"
}

func (p planter) assertNoneIn(t *testing.T, set map[string]string) {
	t.Helper()
	for name, content := range set {
		// Material names are in lower case.
		all := strings.ToLower(name + strings.NewReplacer("\x00", "", `\u0000`, "").Replace(content))
		for secret, place := range p.places {
			if strings.Contains(all, strings.ToLower(secret[:min(len(secret), 16)])) {
				t.Errorf("%s holds the secret of: %s", name, place)
			}
		}
	}
}

// wide is ASCII as UTF-16.
func wide(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }

func plantSpecs(w tools.World, s *fakeclaude.Session, p planter) {
	specs := ".chainloop/specs/" + s.ID + "/"
	w.Write(specs+p.token("spec name")+".md", fmt.Sprintf("---\nkind: ticket\ntitle: %s %s\ndescription: DB_PASS=%s\nuri: https://me:%s@tracker.example.com/1\n---\n%s",
		strings.Repeat("t", 95), p.token("title, across the cut"), p.weak("description"), p.weak("uri"), p.everyKind("spec")))
	w.Write("docs/plan.md", p.everyKind("local source"))
	w.Write(specs+"plan.md", "---\nuri: docs/plan.md\n---\n")
	w.Write(specs+"page.html", "<html><pre>\n"+p.everyKind("HTML")+"</pre></html>")
	w.Write(specs+"logo.svg", "<svg><text>"+p.token("SVG")+"</text></svg>")
	w.Write(specs+"brief.pdf", "%PDF-1.4\n\xe2\xe3\x00("+p.token("PDF")+") Tj\n")
}

func plantSkill(w tools.World, s *fakeclaude.Session, p planter) {
	const dir = ".claude/skills/deploy/"
	w.Write(dir+"SKILL.md", "---\nname: deploy\ndescription: Uses "+p.token("skill description")+"\n---\n"+p.everyKind("skill"))
	w.Write(dir+".env", p.everyKind("skill file"))
	w.Write(dir+"keys/"+p.token("skill file name"), "empty\n")
	w.Write(dir+"wide.txt", "\xff\xfe"+wide(p.token("UTF-16 skill file")))
	w.Write(dir+"mixed.txt", "\xff\xfe"+wide("A=1\n")+p.token("UTF-8 after UTF-16")+"\n")
	binary := strings.Repeat("\xa7\x00\x01\x02", 20)
	w.Write(dir+"__pycache__/run.pyc", binary+p.token("compiled skill file")+binary)
	w.Write(dir+"table.bin", binary+"nothing to hide"+binary)
	s.Finish(s.Begin("Skill", fields{"skill": "deploy"}), time.Now(), fields{}, "Launching skill: deploy", false)
	row, _ := json.Marshal(fields{"type": "user", "isMeta": true, "sourceToolUseID": "1", "message": fields{
		"role": "user", "content": "Base directory for this skill: " + w.Path(dir) + "\n\n" + strings.Repeat("A long skill. ", 400),
	}})
	w.Write(s.Transcript, w.Read(s.Transcript)+string(row)+"\n")
}

func TestNoPlantedSecretIsStored(t *testing.T) {
	t.Parallel()
	w, p := recording(tools.NewWorld(t)), planter{map[string]string{}}
	w.Git("checkout", "-qb", "fix/"+p.token("branch"))
	w.Git("remote", "add", "web", "https://"+p.weak("remote user")+"@git.example.com/a.git")
	w.Git("remote", "add", "shell", "ssh://me:"+p.weak("remote password")+"@git.example.com/a.git")
	w.Git("remote", "add", "odd", "https://me:"+p.weak("remote that is no URL")+"%^@git.example.com/a.git")
	copied := p.random("copy", 14)
	s := fakeclaude.Start(w, "Log in with "+copied+".\n"+p.everyKind("prompt"))
	s.Result(s.Ask("Bash", fields{"command": p.everyKind("tool input")}), p.everyKind("tool output"), false)
	s.Result(s.Ask("mcp__"+p.token("tool name"), fields{p.token("object key"): 1, "password": p.weak("JSON key")}), "DB_PASSWORD="+copied, false)
	w.Write(s.Transcript, w.Read(s.Transcript)+`{"torn":"`+p.token("torn line")+"\n")
	plantSpecs(w, s, p)
	plantSkill(w, s, p)
	s.Write("notes/"+p.token("file name")+".txt", p.everyKind("written file"))
	s.Write("notes/"+copied+".txt", "a name that is a copy\n")
	s.Say(p.everyKind("answer"))
	w.Git("add", "notes")
	w.Git("commit", "-q", "--author", p.token("author")+" <a@example.com>", "-m", "Use "+p.token("subject"), "-m", strings.ReplaceAll(p.everyKind("commit message"), "\x00", ""))
	w.Git("push", "-q", "origin", "HEAD")

	set := stored(t, setDir(w, s))
	p.assertNoneIn(t, set)
	names := strings.Join(slices.Collect(maps.Keys(set)), "\n")
	for _, member := range []string{"!SKILL.md", "!.env", "!keys/", "!wide.txt", "!table.bin"} {
		assert.Contains(t, names, member)
	}
	var doc struct{ Data struct{ Spec []any } }
	require.NoError(t, json.Unmarshal([]byte(document(t, set)), &doc))
	assert.Len(t, doc.Data.Spec, 5, "four captures and the skill")
	for _, name := range []string{"run.pyc", "brief.pdf", "mixed.txt"} {
		assert.Contains(t, document(t, set), name+`\" was left out: it holds a secret`)
	}
	assert.Contains(t, document(t, set), `"path":"notes/[CHAINLOOP_TRACE_REDACTED:`)

	requireSameAsPipe(w, s)
	once := w.Sh("trace-hook session " + s.ID + " | trace-attrib | trace-redact")
	assert.Equal(t, once, w.Input(once+"\n").Sh("trace-redact"), "a second pass")
	t.Run("schema", func(t *testing.T) { validate(t, document(t, set)) })
}

func validate(t *testing.T, text string) {
	root, err := tools.Checkout()
	require.NoError(t, err)
	path := filepath.Join(root, "..", "shared", "facts", "schemas", "ai-coding-session.schema.json")
	if _, err := os.Stat(path); err != nil {
		t.Skip("Chainloop's schemas are not beside the checkout")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	require.NoError(t, err)
	var doc struct{ Data any }
	require.NoError(t, json.Unmarshal([]byte(text), &doc))
	require.NoError(t, schema.Validate(doc.Data))
}

func TestOrdinaryFilesStayAsTheyAre(t *testing.T) {
	t.Parallel()
	root, err := tools.Checkout()
	require.NoError(t, err)
	w := recording(tools.NewWorld(t))
	s := fakeclaude.Start(w, "Read the token handling, and say why the password check fails.")
	for _, name := range []string{"LICENSE", "Makefile", "redact/go.sum", "evidence/sign/signer.go", "evidence/sign/keys.go", "docs/control-plane.md"} {
		s.Result(s.Ask("Read", fields{"file_path": name}), w.Read(filepath.Join(root, name)), false)
	}
	turn(w, s, "secret_key.py")
	w.Git("push", "-q")
	doc := document(t, stored(t, setDir(w, s)))
	for row := range strings.Lines(w.Read(s.Transcript)) {
		assert.Contains(t, doc, strings.TrimSpace(row))
	}
	assert.NotContains(t, doc, "_REDACTED")
}

func TestLaterPushesEqualAFreshAssembly(t *testing.T) {
	t.Parallel()
	w, p := recording(tools.NewWorld(t)), planter{map[string]string{}}
	late, ruled := p.random("a secret that is recognised later", 14), "acme-"+p.random("a secret of a later rule", 10)
	s := fakeclaude.Start(w, "Try "+late+" and "+ruled+".")
	s.Prompt("Then " + p.token("prompt"))
	const spec = "Retry each payment three times.\n"
	s.Prompt(spec)
	child := strings.TrimSuffix(s.Transcript, ".jsonl") + "/subagents/agent-a1.jsonl"
	for i, change := range []func(){
		func() { w.Write(child, w.Read(s.Transcript)) },
		func() {},
		func() { w.Write(child, w.Read(s.Transcript)) },
		func() { w.Write(".chainloop/specs/"+s.ID+"/task.md", spec) },
		func() { w.Write(s.Transcript, strings.Replace(w.Read(s.Transcript), "Done.", "Gone.", 1)) },
		func() { s.Prompt("DB_PASSWORD=" + late) },
		func() { w.Write(".gitleaks.toml", "[[rules]]\nid = 'acme'\nregex = 'acme-\\w{10}'\n") },
		func() { require.NoError(t, os.RemoveAll(setDir(w, s))) },
	} {
		change()
		turn(w, s, fmt.Sprint("step", i, ".py"))
		w.Git("push", "-q")
		requireSameAsPipe(w, s)
	}
	p.assertNoneIn(t, stored(t, setDir(w, s)))
}

func TestNothingIsStoredWhenRedactionFails(t *testing.T) {
	t.Parallel()
	w := recording(tools.NewWorld(t))
	s := fakeclaude.Start(w, "Work.")
	w.Write(".gitleaks.toml", "[[rules\n")
	turn(w, s, "a.py")
	assert.Contains(t, w.Must("git", "push", "-q").Stderr, ".gitleaks.toml")
	assert.NoDirExists(t, setDir(w, s))
	assert.Equal(t, 1, w.Run("sh", "-c", "trace-hook session "+s.ID+" | trace-assemble --out ../out").Code)
	assert.NoDirExists(t, w.Path("../out"))
}

func TestSwitchingRedactionOffLastsOnePush(t *testing.T) {
	t.Parallel()
	w, p := recording(tools.NewWorld(t)), planter{map[string]string{}}
	token := p.token("prompt")
	s := fakeclaude.Start(w, token)
	for i, off := range []bool{false, true, false} {
		turn(w, s, fmt.Sprint("step", i, ".py"))
		w.With(fmt.Sprint("CHAINLOOP_TRACE_NO_REDACT=", off)).Git("push", "-q")
		set := stored(t, setDir(w, s))
		assert.Equal(t, off, strings.Contains(set["statement.json"], "redaction.skipped"))
		if off {
			assert.Contains(t, document(t, set), token)
		} else {
			p.assertNoneIn(t, set)
		}
	}
}
