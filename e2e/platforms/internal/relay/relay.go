// Package relay lets a Windows program under Wine run the git of Linux. Wine
// can start a Linux program, but cannot give it pipes or wait for it.
package relay

import (
	"encoding/gob"
	"io"
	"sync"
)

// The variables that tell git.exe where the test listens, and how to be let in.
const (
	AddressVariable = "RELAY_ADDRESS"
	KeyVariable     = "RELAY_KEY"
)

// Request opens a connection. Git's input follows it, as frames.
type Request struct {
	Key       string
	Dir       string
	Args, Env []string
}

// Kind says what a frame carries.
type Kind int

// An End frame closes the input, or gives the exit status.
const (
	End Kind = iota
	Input
	Output
	Errors
)

// Frame is a piece of one of git's streams.
type Frame struct {
	Kind   Kind
	Data   []byte
	Status int
}

// Sender writes to a connection from several goroutines.
type Sender struct {
	mutex   sync.Mutex
	encoder *gob.Encoder
}

// NewSender returns the sender of a connection.
func NewSender(connection io.Writer) *Sender { return &Sender{encoder: gob.NewEncoder(connection)} }

// Send writes a request or a frame.
func (s *Sender) Send(value any) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.encoder.Encode(value)
}

// Stream is a writer whose data goes out as frames.
type Stream struct {
	Sender *Sender
	Kind   Kind
}

func (s Stream) Write(data []byte) (int, error) {
	return len(data), s.Sender.Send(Frame{Kind: s.Kind, Data: data})
}
