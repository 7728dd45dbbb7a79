package observe

import "sync"

// syncMap is a map that is safe for concurrent use. Its zero value is empty.
type syncMap[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]V
}

func (t *syncMap[K, V]) get(key K) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, found := t.entries[key]
	return value, found
}

func (t *syncMap[K, V]) set(key K, value V) { t.update(key, func(V) V { return value }) }

// update replaces an entry in one step, and returns the new value.
func (t *syncMap[K, V]) update(key K, change func(V) V) V {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[K]V{}
	}
	value := change(t.entries[key])
	t.entries[key] = value
	return value
}

func (t *syncMap[K, V]) delete(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, key)
}

// drain empties the map, and returns what it held.
func (t *syncMap[K, V]) drain() map[K]V {
	t.mu.Lock()
	defer t.mu.Unlock()
	entries := t.entries
	t.entries = nil
	return entries
}
