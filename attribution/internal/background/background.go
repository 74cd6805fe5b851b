// Package background runs work on another core.
package background

import "sync"

// Start begins work in another goroutine. The returned function waits for its result.
// A panic comes again there, where a hook can catch it.
func Start[T any](work func() T) (result func() T) {
	result = sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }()
		result()
	}()
	return result
}
