package tap

import (
	"sync"
	"time"

	"partiscope/kafka/input"
)

// Counts are summed up for at least minBeatsInterval, and for beatsIntervalPerClient for each
// client if that is longer, so that a large group's take no more room in a recording.
const (
	minBeatsInterval       = 200 * time.Millisecond
	beatsIntervalPerClient = 4 * time.Millisecond
)

// beatCounter counts heartbeats and commits, of which there are too many to report one by one.
type beatCounter struct {
	sink input.Sink

	mu sync.Mutex
	// counts has the clients that were heard since the last report, and order says in which order.
	counts   map[*client]*beatCount
	order    []*client
	timer    *time.Timer
	interval time.Duration
	closed   bool
}

type beatCount struct {
	heartbeats, commits int64
	lastHeartbeat       time.Duration
}

func newBeatCounter(sink input.Sink) *beatCounter {
	return &beatCounter{sink: sink, counts: map[*client]*beatCount{}, interval: minBeatsInterval}
}

func (b *beatCounter) addHeartbeat(c *client, at time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	count := b.countOf(c)
	count.heartbeats++
	count.lastHeartbeat = at
}

func (b *beatCounter) addCommit(c *client) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.countOf(c).commits++
}

// countOf starts the timer for the next report, if this is its first client.
func (b *beatCounter) countOf(c *client) *beatCount {
	if len(b.order) == 0 {
		b.timer = time.AfterFunc(b.interval, b.report)
	}
	if b.counts[c] == nil {
		b.counts[c], b.order = &beatCount{}, append(b.order, c)
	}
	return b.counts[c]
}

func (b *beatCounter) report() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	var reports []*input.Beats
	byGroup, now := map[string]*input.Beats{}, b.sink.Now()
	for _, c := range b.order {
		if byGroup[c.group] == nil {
			byGroup[c.group] = &input.Beats{Group: c.group}
			reports = append(reports, byGroup[c.group])
		}
		count := b.counts[c]
		beat := input.Beat{Client: c.number, Heartbeats: count.heartbeats, Commits: count.commits}
		if count.heartbeats > 0 {
			beat.Age = now - count.lastHeartbeat
		}
		byGroup[c.group].Clients = append(byGroup[c.group].Clients, beat)
	}
	for _, beats := range reports {
		b.sink.Feed(beats)
	}
	b.interval = max(minBeatsInterval, time.Duration(len(b.order))*beatsIntervalPerClient)
	b.order = nil
	clear(b.counts)
}

func (b *beatCounter) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.timer != nil {
		b.timer.Stop()
	}
}
