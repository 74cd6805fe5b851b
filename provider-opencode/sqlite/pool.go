package sqlite

import "sync"

// place is a database within one context, which its Done channel stands for.
type place struct {
	done <-chan struct{}
	path string
}

// pool keeps connections until their context ends. To connect costs more than to read a session.
type pool struct {
	lock        sync.Mutex
	connections map[place][]*database
}

var idle = pool{connections: map[place][]*database{}}

// take gives nil if there is no idle connection.
func (p *pool) take(at place) *database {
	p.lock.Lock()
	defer p.lock.Unlock()
	waiting := p.connections[at]
	if len(waiting) == 0 {
		delete(p.connections, at)
		return nil
	}
	p.connections[at] = waiting[1:]
	return waiting[0]
}

// put refuses a connection that nothing would close: its context has ended, or never does.
func (p *pool) put(d *database) bool {
	p.lock.Lock()
	defer p.lock.Unlock()
	select {
	case <-d.place.done:
		return false
	default:
	}
	if d.place.done == nil {
		return false
	}
	p.connections[d.place] = append(p.connections[d.place], d)
	return true
}

func (p *pool) drain(at place) {
	for d := p.take(at); d != nil; d = p.take(at) {
		_ = d.disconnect() // It has only read.
	}
}
