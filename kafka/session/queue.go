package session

import "sync"

// queue is a channel with no bound: a sender never waits and nothing is dropped.
type queue[T any] struct {
	mu     sync.Mutex
	ready  sync.Cond
	items  []T
	closed bool
}

func newQueue[T any]() *queue[T] {
	q := &queue[T]{}
	q.ready.L = &q.mu
	return q
}

// push adds items, unless the queue is closed.
func (q *queue[T]) push(items ...T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed && len(items) > 0 {
		q.items = append(q.items, items...)
		q.ready.Signal()
	}
}

func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Signal()
}

// batches yields whatever has gathered, until the queue is closed and empty.
func (q *queue[T]) batches(yield func([]T) bool) {
	for {
		q.mu.Lock()
		for len(q.items) == 0 && !q.closed {
			q.ready.Wait()
		}
		batch := q.items
		q.items = nil
		q.mu.Unlock()
		if len(batch) == 0 || !yield(batch) {
			return
		}
	}
}
