package objects

// recent keeps the values that were used last: at least limit bytes of them, and about twice that at most.
type recent[K comparable, V any] struct {
	limit        int
	newer, older map[K]sized[V]
	// used is the size of the newer ones.
	used int
}

type sized[V any] struct {
	value V
	size  int
}

func (r *recent[K, V]) get(key K) (V, bool) {
	if kept, ok := r.newer[key]; ok {
		return kept.value, true
	}
	kept, ok := r.older[key]
	if ok {
		r.put(key, kept.value, kept.size)
	}
	return kept.value, ok
}

func (r *recent[K, V]) put(key K, value V, size int) {
	const overhead = 100
	if r.newer == nil || r.used > r.limit {
		r.older = r.newer
		r.newer = make(map[K]sized[V], len(r.older))
		r.used = 0
	}
	r.newer[key] = sized[V]{value, size}
	r.used += size + overhead
}
