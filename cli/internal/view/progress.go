package view

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trace/trace/cli/internal/console"
)

// Progress shows on a terminal's stderr that long work is going on. Quick work shows nothing.
type Progress struct {
	count atomic.Int64
	stop  func()
}

// NewProgress starts the clock. The caller must call Done before it prints anything.
func NewProgress(c console.Console, label string) *Progress {
	const patience = 400 * time.Millisecond
	p := &Progress{stop: func() {}}
	if console.IsTerminal(c.Stderr) && c.Env.Get("TERM") != "dumb" {
		p.start(c.Stderr, label, patience)
	}
	return p
}

func (p *Progress) start(out io.Writer, label string, wait time.Duration) {
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for frame := 0; ; frame++ {
			select {
			case <-done:
				if frame > 0 {
					_, _ = io.WriteString(out, "\r\x1b[K")
				}
				return
			case <-time.After(wait):
				count := ""
				if n := p.count.Load(); n > 0 {
					count = ": " + Number(n)
				}
				_, _ = fmt.Fprintf(out, "\r%c %s%s\x1b[K", `|/-\`[frame%4], label, count)
				wait = 100 * time.Millisecond
			}
		}
	})
	p.stop = sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
	})
}

// Set tells how many things are done.
func (p *Progress) Set(count int) { p.count.Store(int64(count)) }

// Done erases the line.
func (p *Progress) Done() { p.stop() }
