package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Thought is the reasoning that comes with the first reply of each script.
const Thought = "First I weigh the task."

// Tokens are disjoint counts. Output includes reasoning.
type Tokens struct{ Input, Output, CacheRead, CacheWrite int }

// reasoningTokens is the part of a reply's output that is reported as reasoning, where the API tells them apart.
const reasoningTokens = 7

// Request is one request of an agent, with what the server answered.
type Request struct {
	Model string
	Tools []string // the names on offer
	Body  json.RawMessage
	// Aside marks a request outside the scripts, for a title or a summary.
	Aside    bool
	Subagent bool
	Call     *Call
	Tokens   Tokens

	// structured is set when the answer must follow a schema, which no script does.
	structured bool
}

// Offers reports whether the agent offered the tool.
func (r Request) Offers(tool string) bool { return slices.Contains(r.Tools, tool) }

// Text returns every string of the request, one after the other.
func (r Request) Text() string {
	var text strings.Builder
	decoder := json.NewDecoder(strings.NewReader(string(r.Body)))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if value, ok := token.(string); ok {
			text.WriteString(value + "\n")
		}
	}
	return text.String()
}

// reply is one answer, in no API's shape yet.
type reply struct {
	id      string
	model   string
	thought string
	text    string
	call    *Call
	tokens  Tokens
}

// script is the rest of one turn.
type script struct {
	marker   string
	subagent bool
	started  bool
	steps    []Step
	calls    []Call
	ended    bool
}

// Server answers one agent on loopback.
type Server struct {
	URL string

	dialect  Dialect
	listener *httptest.Server

	mutex    sync.Mutex
	markers  int
	scripts  []*script // the turn first, then its subagents
	requests []Request
}

// Start starts a server. Close it afterwards.
func Start(dialect Dialect) *Server {
	s := &Server{dialect: dialect}
	s.listener = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.listener.URL
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.listener.CloseClientConnections()
	s.listener.Close()
}

// Load sets the steps of the next turn, and returns the marker that its prompt must hold.
func (s *Server) Load(steps ...Step) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.scripts = nil
	return s.add(steps, false)
}

func (s *Server) add(steps []Step, subagent bool) string {
	s.markers++
	marker := fmt.Sprintf("(script-%d)", s.markers)
	s.scripts = append(s.scripts, &script{marker: marker, subagent: subagent, steps: steps})
	return marker
}

// Played reports whether the turn and its subagents have reached their ends.
func (s *Server) Played() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return !slices.ContainsFunc(s.scripts, func(turn *script) bool { return !turn.ended })
}

// Requests returns all requests so far, in order.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Total adds up the tokens that were reported for the requests.
func Total(requests []Request) Tokens {
	var total Tokens
	for _, request := range requests {
		total.Input += request.Tokens.Input
		total.Output += request.Tokens.Output
		total.CacheRead += request.Tokens.CacheRead
		total.CacheWrite += request.Tokens.CacheWrite
	}
	return total
}

// api is one vendor's wire format.
type api struct {
	write func(http.ResponseWriter, reply)
	// cacheWrites is set where the API can report them.
	cacheWrites bool
}

func route(path string) (api, bool) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return api{writeMessages, true}, true
	case strings.HasSuffix(path, "/responses"):
		return api{writeResponses, true}, true
	case strings.HasSuffix(path, "/chat/completions"):
		return api{writeChat, false}, true
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return api{writeGemini, false}, true
	}
	return api{}, false
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	wire, known := route(r.URL.Path)
	if !known {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request, err := parse(r.URL.Path, body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	wire.write(w, s.answer(request, wire))
}

func (s *Server) answer(request Request, wire api) reply {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	n := len(s.requests) + 1
	answer := reply{id: fmt.Sprintf("scripted%03d", n), model: request.Model, text: "Scripted work"}

	// A parent's requests hold the markers of its subagents too, so the first match is the speaker.
	speaker := slices.IndexFunc(s.scripts, func(turn *script) bool { return strings.Contains(string(request.Body), turn.marker) })
	title := speaker >= 0 && (len(request.Tools) == 0 || request.structured)
	request.Aside = speaker < 0 || title
	if !request.Aside {
		turn := s.scripts[speaker]
		if !turn.started {
			turn.started = true
			answer.thought = Thought
		}
		request.Subagent = turn.subagent
		answer.text, answer.call = s.next(turn, request)
	}
	// A title is free, because most agents record that request nowhere. No two
	// other replies cost the same, so a lost or doubled one always changes the total.
	if !title {
		answer.tokens = Tokens{Input: 100 + n, Output: 50 + 3*n, CacheRead: 2000 + 10*n}
		if wire.cacheWrites {
			answer.tokens.CacheWrite = 300 + 7*n
		}
	}
	request.Call = answer.call
	request.Tokens = answer.tokens
	s.requests = append(s.requests, request)
	return answer
}

// next advances a script to its next call, or to its last words.
func (s *Server) next(turn *script, request Request) (string, *Call) {
	for len(turn.calls) == 0 {
		step := Text(Done)
		if len(turn.steps) > 0 {
			step = turn.steps[0]
			turn.steps = turn.steps[1:]
		}
		switch {
		case step.decide != nil:
			turn.steps = slices.Concat(step.decide(request), turn.steps)
			continue
		case step.call != nil:
			return "", step.call
		case step.Kind == SubagentStep:
			step.Text = "Do your part. " + s.add(step.Steps, true)
		}
		turn.calls = s.dialect(step, request)
		if step.Kind == TextStep {
			turn.ended = true
			turn.steps = nil
			if len(turn.calls) == 0 {
				return step.Text, nil
			}
		}
	}
	call := turn.calls[0]
	turn.calls = turn.calls[1:]
	return "", &call
}
