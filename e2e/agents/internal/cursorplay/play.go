// Package cursorplay stands in for Cursor, which cannot run without its vendor's
// service. It takes its steps from the scripted model, as the real agents do,
// and sends the installed hooks payloads that are composed after public
// recordings and Cursor's documentation. What it shows is therefore only as
// true as those sources.
package cursorplay

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// Program is the name under which the stand-in is started.
	Program = "cursor-agent"
	// ModelVariable holds the address of the scripted model.
	ModelVariable = "SCRIPTED_MODEL_URL"
)

type object = map[string]any

// conversation is a session, or a subagent with its own id.
type conversation struct {
	id, generation string
	model, root    string
	hooks          hooks
	messages       []object
	// Input counts cached tokens too.
	input, output, cached int
}

// Main plays one turn in the working directory and returns the exit status.
func Main(args []string) int {
	if err := play(args); err != nil {
		fmt.Fprintln(os.Stderr, Program+":", err)
		return 1
	}
	return 0
}

func play(args []string) error {
	flags := flag.NewFlagSet(Program, flag.ContinueOnError)
	model := flags.String("model", "default", "the model to report")
	resume := flags.String("resume", "", "the session to continue")
	plugin := flags.String("plugin-dir", "", "a plugin whose hooks run too")
	if err := flags.Parse(args); err != nil {
		return err
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	c := &conversation{id: *resume, generation: uuid(), model: *model, root: root}
	c.hooks, err = loadHooks(root, *plugin)
	if err != nil {
		return err
	}
	if c.id == "" {
		c.id = uuid()
		c.fire("sessionStart", object{"is_background_agent": false})
	}
	fmt.Println("session", c.id)

	c.fire("beforeSubmitPrompt", object{"prompt": flags.Arg(0), "attachments": []any{}})
	words, err := c.work(flags.Arg(0))
	if err != nil {
		return err
	}
	fmt.Println(words)
	for _, ending := range []struct {
		event  string
		fields object
	}{{"afterAgentResponse", object{"text": words}}, {"stop", object{"status": "completed", "loop_count": 0}}} {
		fields := ending.fields
		fields["input_tokens"], fields["output_tokens"] = c.input, c.output
		fields["cache_read_tokens"], fields["cache_write_tokens"] = c.cached, 0
		c.fire(ending.event, fields)
	}
	c.fire("sessionEnd", object{"reason": "completed", "final_status": "completed", "is_background_agent": false})
	return nil
}

// work asks the model and runs its calls until it answers in words.
func (c *conversation) work(prompt string) (string, error) {
	c.tell(prompt)
	if err := c.record("user", object{"type": "text", "text": "<user_query>\n" + prompt + "\n</user_query>"}); err != nil {
		return "", err
	}
	for {
		words, call, err := c.ask()
		if err != nil {
			return "", err
		}
		if call == nil {
			return words, errors.Join(
				c.record("assistant", object{"type": "text", "text": words}),
				c.append(object{"type": "turn_ended", "status": "success"}))
		}
		if err := c.record("assistant", object{"type": "tool_use", "name": call.name, "input": call.input}); err != nil {
			return "", err
		}
		result, err := c.run(*call)
		if err != nil {
			return "", err
		}
		c.tell(result)
	}
}

func (c *conversation) tell(text string) {
	c.messages = append(c.messages, object{"role": "user", "content": text})
}

// ask makes one request of the chat completions API.
func (c *conversation) ask() (string, *toolCall, error) {
	body := encode(object{"model": c.model, "messages": c.messages, "tools": []object{{"name": "Shell"}}})
	response, err := http.Post(os.Getenv(ModelVariable)+"/v1/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		return "", nil, err
	}
	defer response.Body.Close()

	var words string
	var call *toolCall
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		var chunk chatChunk
		if json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("data: ")), &chunk) != nil {
			continue
		}
		c.input += chunk.Usage.Input
		c.output += chunk.Usage.Output
		c.cached += chunk.Usage.Details.Cached
		delta := chunk.Choices[0].Delta
		words += delta.Content
		if delta.Thought != "" {
			c.fire("afterAgentThought", object{"text": delta.Thought, "model_id": c.model, "duration_ms": 1})
		}
		for _, asked := range delta.Calls {
			// Recorded call ids hold a line end.
			call = &toolCall{id: asked.ID + "\nfc_0", name: asked.Function.Name}
			if err := json.Unmarshal([]byte(asked.Function.Arguments), &call.input); err != nil {
				return "", nil, err
			}
		}
	}
	return words, call, lines.Err()
}

type chatChunk struct {
	Choices [1]struct {
		Delta struct {
			Content string
			Thought string `json:"reasoning_content"`
			Calls   []struct {
				ID       string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
	}
	Usage struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

func (c *conversation) transcript() string {
	slug := regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(strings.TrimPrefix(c.root, "/"), "-")
	return filepath.Join(os.Getenv("HOME"), ".cursor", "projects", slug, "agent-transcripts", c.id, c.id+".jsonl")
}

// record writes a transcript line, which has no id, time, model or usage. Tool results get none.
func (c *conversation) record(role string, block object) error {
	return c.append(object{"role": role, "message": object{"content": []object{block}}})
}

func (c *conversation) append(line object) error {
	if err := os.MkdirAll(filepath.Dir(c.transcript()), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(c.transcript(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(append(encode(line), '\n'))
	return errors.Join(err, file.Close())
}

func encode(value any) []byte {
	// Payloads hold only strings, numbers, maps and slices, which always encode.
	data, _ := json.Marshal(value)
	return data
}

func uuid() string {
	id := make([]byte, 16)
	_, _ = rand.Read(id)
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
