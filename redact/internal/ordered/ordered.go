// Package ordered works on all cores and delivers in order, in bounded memory.
package ordered

import (
	"errors"
	"io"
	"runtime"
)

const (
	// unit is the size that takes one place in the queue. A larger job takes several, or all.
	unit      = 512 << 10
	maxPlaces = 32
)

// Job is a piece of work. Its Size is the memory that it holds.
type Job[T any] struct {
	Size int
	Do   func() T
}

// Run takes jobs from next until io.EOF, and hands their results to deliver in the same order.
// It stops at the first error of either, and returns when nothing runs any more.
func Run[T any](next func() (Job[T], error), deliver func(T) error) error {
	type pending struct {
		result chan T
		places int
	}
	// Enough places for each core to have a line of some megabytes.
	limit := min(maxPlaces, 8*runtime.GOMAXPROCS(0))
	places := make(chan struct{}, limit)
	queue := make(chan pending, limit)
	failed := make(chan struct{})
	done := make(chan error)
	go func() {
		var err error
		for p := range queue {
			if result := <-p.result; err == nil {
				if err = deliver(result); err != nil {
					close(failed)
				}
			}
			for range p.places {
				<-places
			}
		}
		done <- err
	}()
	for {
		job, err := next()
		select {
		case <-failed:
			err = io.EOF
		default:
		}
		if err != nil {
			close(queue)
			if deliverErr := <-done; deliverErr != nil || errors.Is(err, io.EOF) {
				return deliverErr
			}
			return err
		}
		p := pending{result: make(chan T, 1), places: min(limit, 1+job.Size/unit)}
		for range p.places {
			places <- struct{}{}
		}
		go func() { p.result <- job.Do() }()
		queue <- p
	}
}
