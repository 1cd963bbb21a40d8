package console

import "sync"

// A memo keeps one value for as long as its key stays the same.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	key   *K
	value V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.key == nil || *m.key != key {
		m.key, m.value = &key, compute()
	}
	return m.value
}
