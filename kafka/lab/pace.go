package lab

import (
	"time"
)

// This file slows a large playground's requests down, to keep their load flat.

// OffsetsInterval is the time between readings of a small playground's offsets.
const OffsetsInterval = 250 * time.Millisecond

// Stretch is how many times longer a playground of that many partitions waits between
// the requests that name every one of them. It is 1 below 500 partitions.
func Stretch(partitions int) int { return min(max(partitions/250, 1), 10) }

// intervalFor is the time between the requests of each of that many members.
func intervalFor(members int) time.Duration {
	return max(minInterval, time.Duration(members)*3*time.Millisecond)
}

// fetching is how a member fetches.
type fetching struct {
	stretch int
	// wait is the longest wait of a fetch.
	wait time.Duration
	// gather means that a trickle of messages does not end that wait. Sarama has no fetch
	// sessions, so each message would cost a request and an answer with all its partitions.
	gather bool
}

func fetchingFor(members, partitions int) fetching {
	stretch := Stretch(partitions)
	wait := max(intervalFor(members), time.Duration(stretch)*minInterval)
	return fetching{stretch, wait, Stretch(partitions/max(members, 1)) > 1}
}

// metadataAge is how long a KIP-848 member makes do with the metadata that it has. franz-go
// would read it all again at each change of its assignment, of which a large group has many.
func (t timing) metadataAge() time.Duration {
	if t.stretch == 1 {
		return retryBackoff
	}
	return t.refresh
}
