package fakeclaude

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Past writes the transcript of a session that no hook saw. It touches no file.
type Past struct {
	ID, Folder, Model string
	// Now is the time of the last row. Each row takes a second.
	Now  time.Time
	rows strings.Builder
	next int
}

// Transcript returns the rows so far.
func (p *Past) Transcript() string { return p.rows.String() }

func (p *Past) row(kind string, message, extra Fields) {
	p.Now = p.Now.Add(time.Second)
	p.next++
	message["role"] = kind
	row := Fields{
		"type": kind, "uuid": fmt.Sprint(p.ID, "-", p.next), "sessionId": p.ID, "cwd": p.Folder,
		"version": "2.1.358", "timestamp": p.Now.UTC().Format("2006-01-02T15:04:05.000Z"), "message": message,
	}
	for key, value := range extra {
		row[key] = value
	}
	data, _ := json.Marshal(row) // Fields of plain values always encode.
	p.rows.Write(append(data, '\n'))
}

// Prompt adds what the person typed.
func (p *Past) Prompt(text string) { p.row("user", Fields{"content": text}, nil) }

// Reply adds a response that cost 1,000 tokens of input and 100 of output.
func (p *Past) Reply(block Fields) {
	id := fmt.Sprint(p.ID, "_", p.next)
	usage := Fields{"input_tokens": 1000, "output_tokens": 100}
	p.row("assistant", Fields{"id": "msg_" + id, "model": p.Model, "content": []Fields{block}, "usage": usage}, Fields{"requestId": "req_" + id})
}

// Call adds a call with its result, as text and as the structure that the tool gives.
func (p *Past) Call(tool string, input Fields, text string, result Fields) {
	id := fmt.Sprint("toolu_", p.ID, "_", p.next)
	p.Reply(Fields{"type": "tool_use", "id": id, "name": tool, "input": input})
	content := []Fields{{"type": "tool_result", "tool_use_id": id, "content": text}}
	p.row("user", Fields{"content": content}, Fields{"toolUseResult": result})
}

// Create adds the call that wrote a new file.
func (p *Past) Create(name, content string) {
	input := Fields{"file_path": p.Folder + "/" + name, "content": content}
	p.Call("Write", input, "File created successfully", Fields{"type": "create", "originalFile": nil})
}
