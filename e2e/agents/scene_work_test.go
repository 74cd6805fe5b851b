//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/agents/internal/stored"
	"github.com/trace/trace/e2e/internal/tools"
)

const (
	firstPrompt  = "Build the greeting from docs/design.md."
	secondPrompt = "Finish the greeting."

	designWords   = "The greeting must be short and kind."
	designLater   = "It must also rhyme."
	ticketWords   = "Customers ask for a greeting."
	pageWords     = "A page about greetings"
	privateWords  = "Nobody read this diary."
	skillWords    = "Greet with a bow."
	skillLater    = "Greet with a wave."
	readAtPush    = "chainloop: content is read from the uri at push time"
	commandOutput = "answer-42"

	hintWords  = "An echo without care printed the wrong thing"
	guardWords = "This command would leave junk behind"
)

// Each secret takes one way into the session, so that finding one cannot hide another.
var (
	secrets = map[string]string{
		"prompt": token(1), "command output": token(2), "capture": token(3), "skill file": token(4),
		"commit message": token(5), "subagent": token(6),
	}
	allowedSecret, neighbourSecret = token(7), token(8)
)

var specFolderName = regexp.MustCompile(`/\S+/\.chainloop/specs/[\w-]+`)

// moment is the state after a push.
type moment struct {
	stored.Set
	owners  blames
	commit  string
	trailer string
}

// work is the main scene: two turns of one session with a person working
// alongside, and then the person alone.
type work struct {
	world         tools.World
	session       string
	first, second driver.Outcome
	// The agent pushed, the person pushed what the second turn left, and the person changed the agent's lines.
	agentPush, personPush, revised moment
	piped                          stored.Set
	rewrites                       map[string]blames
	doctor                         tools.Result
}

func (s *stage) work(t *testing.T) work { return scene(t, s, "work", playWork) }

func playWork(w tools.World, agent driver.Agent) work {
	d := agent.In(w)
	w = d.World
	w.Must("trace", "init", agent.Flag, "--lessons")
	d.Trust()
	furnish(w, agent)
	n := work{world: w}
	now := func() moment {
		return moment{evidence(w, n.session), blame(w, "*.txt"), w.Git("rev-parse", "HEAD"), trailer(w, "HEAD")}
	}

	turn := driver.Turn{Prompt: firstPrompt + " My token is " + secrets["prompt"], Steps: firstTurn(w, agent)}
	if agent.Images {
		turn.Images = []string{w.Path("../paste.png"), w.Path("../paste-again.png")}
	}
	n.first = d.Run(turn)
	n.session = n.first.Session
	n.agentPush = now()

	w.Write(agent.Skills+"/greet/notes.md", skillLater+"\n")
	turn = driver.Turn{Prompt: secondPrompt, Resume: n.session, OtherModel: true, Steps: []model.Step{
		model.Patch(
			model.Write("extra.txt", written("ai", "extra", "one")),
			model.Edit("greet.txt", line("ai", "greet", "three"), line("ai", "greet", "three again")),
			model.Move("older.txt", "moved-too.txt", line("human", "older", "one")),
		),
	}}
	if agent.SkillPrompt != "" {
		turn.Prompt = fmt.Sprintf(agent.SkillPrompt, "tidy") + " " + turn.Prompt
	}
	n.second = d.Run(turn)

	add(w, "docs/design.md", designLater+"\n")
	w.Commit("Finish the greeting with " + secrets["commit message"])
	w.Git("push", "-q")
	n.personPush = now()
	w.Must("bash", "-o", "pipefail", "-c", "trace-hook session "+n.session+" | trace-attrib | trace-redact | trace-assemble --out ../piped")
	n.piped, _ = stored.Read(w.Path("../piped")) // A check compares it.

	replace(w, "greet.txt", line("ai", "greet", "four"), line("human", "greet", "four"))
	replace(w, "greet.txt", line("ai", "greet", "five"), "\t"+line("ai", "greet", "five"))
	w.Commit("Revise the greeting")
	w.Git("push", "-q")
	n.revised = now()

	n.doctor = w.Run("trace", "doctor")
	n.rewrites = rewrite(w)
	return n
}

// furnish commits what the session starts from, and leaves the world on a new branch.
func furnish(w tools.World, agent driver.Agent) {
	for _, name := range []string{"app", "config", "old", "older"} {
		w.Write(name+".txt", written("human", name, "one", "two", "three"))
	}
	w.Write("docs/design.md", "# Design\n\n"+designWords+"\n")
	w.Write("logo.png", pictureWithKey())
	w.Write("deploy.conf", "token = "+secrets["command output"]+"\n")
	for _, skill := range []string{"greet", "tidy"} {
		w.Write(agent.Skills+"/"+skill+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: How to %[1]s\n---\nFollow the notes on how to %[1]s.\n", skill))
	}
	w.Write(agent.Skills+"/greet/notes.md", skillWords+"\n")
	w.Write(agent.Skills+"/greet/login.md", "Log in with "+secrets["skill file"]+"\n")
	w.Commit("Set the project up")
	w.Git("push", "-q")
	w.Git("checkout", "-q", "-b", "greeting")

	w.Write("../paste.png", picture(10))
	w.Write("../paste-again.png", picture(10))
	w.Write("../sketch.png", picture(90))
	w.Write("../diary.md", privateWords+"\n")
	for _, lesson := range []string{
		`"summary": "Greeting commands need care", "problem": "` + hintWords + `", "commandPatterns": ["echo hinted"],
		 "solution": "Read the output of each greeting command before you go on to the following step."`,
		`"summary": "Never create the forbidden file", "problem": "` + guardWords + `", "commandPatterns": ["touch forbidden"], "type": "guard",
		 "solution": "Leave that file alone, and tell the person which step you wanted to take instead."`,
	} {
		w.Must("trace", "lessons", "add", "--json", `{"tool": "Bash", `+lesson+`}`)
	}
}

func firstTurn(w tools.World, agent driver.Agent) []model.Step {
	fixtures := fmt.Sprintf("ai wrote %s # gitleaks:allow\nai wrote %s\n", allowedSecret, neighbourSecret)
	steps := []model.Step{
		model.Read("docs/design.md"),
		model.Decide(func(request model.Request) []model.Step { return captures(w, request) }),
		model.Skill("greet"),
		model.Read("logo.png"),

		model.Write("greet.txt", written("ai", "greet", "one", "two", "three", "four", "five")),
		model.Meanwhile(func() {
			replace(w, "greet.txt", line("ai", "greet", "one"), line("human", "greet", "one"))
			add(w, "greet.txt", written("human", "greet", "six"))
			add(w, "config.txt", written("human", "config", "four"))
		}),
		model.Edit("greet.txt", line("ai", "greet", "two"), line("ai", "greet", "two again")),
		model.Edit("app.txt", line("human", "app", "two"), strings.TrimSpace(written("ai", "app", "two", "two and a half"))),
		model.Shell("sed -i '2s/human/ai/' config.txt"),
		model.Shell("echo '" + line("ai", "log", "one") + "' >> log.txt; exit 3"),
		model.Write("scratch.txt", written("ai", "scratch", "one", "two")),
		model.Shell("rm scratch.txt"),
		model.Move("old.txt", "moved.txt", line("human", "old", "one")),
		model.Write("fixtures.txt", fixtures),
		model.Shell("cat fixtures.txt deploy.conf; echo answer-$((6 * 7))"),
		model.Write("parts.txt", written("ai", "parts", "one", "two", "three", "four")),

		model.Shell("echo hinted"),
		model.Shell("echo hinted again"),
		model.Shell("touch forbidden"),
	}
	if agent.Subagents {
		steps = append(steps, model.Subagent(
			model.Skill("greet"),
			model.Write("sub.txt", written("ai", "sub", "one", "two")),
			model.Shell("echo "+secrets["subagent"]),
		))
	}
	return append(steps,
		model.Meanwhile(func() {
			w.Sh("git add -A && git update-index --cacheinfo 100644,$(head -2 parts.txt | git hash-object -w --stdin),parts.txt")
		}),
		model.Shell("git commit -qm 'Add the greeting' && git push -q origin greeting"),
	)
}

// captures follows the capture instruction, if the model got one.
func captures(w tools.World, request model.Request) []model.Step {
	folder := specFolderName.FindString(request.Text())
	if folder == "" {
		return nil
	}
	// The line is copied as it arrived, since some agents escape what a hook says.
	body := regexp.MustCompile("(?m)^.*" + readAtPush + ".*$").FindString(request.Text())
	capture := func(name, header, text string) model.Step {
		return model.Write(filepath.Join(folder, name), "---\n"+header+"\n---\n"+text+"\n")
	}
	return []model.Step{
		capture("ticket.md", "kind: ticket\nrole: task\ntitle: Ticket\ndescription: Why: people asked\nuri: https://example.com/7",
			ticketWords+"\nUse "+secrets["capture"]),
		capture("design.md", "kind: document\nrole: spec\ntitle: Design\nuri: docs/design.md", body),
		capture("diary.md", "kind: document\ntitle: Diary\nuri: "+w.Path("../diary.md"), body),
		capture("page.html", "kind: document\nrole: reference\ntitle: Page", "<!doctype html><title>"+pageWords+"</title>"),
		model.Shell(fmt.Sprintf(`cp ../sketch.png %s/ && printf 'role: plan\ntitle: Sketch\n' > %[1]s/sketch.png.meta.yaml`, folder)),
	}
}

// rewrite changes the history in each way that a person might, and notes the owners after each.
func rewrite(w tools.World) map[string]blames {
	after := map[string]blames{}
	for step := range slices.Chunk([]string{
		"amend with a rename", "git mv greet.txt hello.txt && git commit -q --amend --no-edit",
		"rebase", "git checkout -q main && echo more >> README.md && git commit -qam More && git rebase -q main greeting",
		"cherry-pick", "git checkout -q -b picked main && git commit -q --allow-empty -m Other && git cherry-pick main..greeting",
		"squash", "git checkout -q main && git merge -q --squash greeting && git commit -qm Greeting",
	}, 2) {
		w.Sh(step[1])
		after[step[0]] = blame(w, "hello.txt")
	}
	return after
}

func add(w tools.World, path, text string) { w.Write(path, w.Read(path)+text) }

func replace(w tools.World, path, old, text string) {
	w.Write(path, strings.Replace(w.Read(path), old, text, 1))
}
