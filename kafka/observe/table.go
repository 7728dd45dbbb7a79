package observe

import (
	"maps"
	"sync"
)

// table is a map that is safe for concurrent use. Its zero value is empty.
type table[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]V
}

func (t *table[K, V]) get(key K) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, found := t.entries[key]
	return value, found
}

func (t *table[K, V]) set(key K, value V) { t.update(key, func(V) V { return value }) }

// update replaces an entry in one step, and returns the new value.
func (t *table[K, V]) update(key K, change func(V) V) V {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[K]V{}
	}
	value := change(t.entries[key])
	t.entries[key] = value
	return value
}

func (t *table[K, V]) delete(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, key)
}

// deleteIf drops the entries whose key is picked.
func (t *table[K, V]) deleteIf(pick func(K) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.entries, func(key K, _ V) bool { return pick(key) })
}

// drain empties the table, and returns what it held.
func (t *table[K, V]) drain() map[K]V {
	t.mu.Lock()
	defer t.mu.Unlock()
	entries := t.entries
	t.entries = nil
	return entries
}
