package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

// A message is out of order if it was processed before an earlier one of its key. That is
// certain only once the earlier one is processed, since it may never be.

const (
	// keptKeys is more than the playground's producer ever uses. It only limits the memory that a
	// damaged recording can take.
	keptKeys = 25_000
	// keptAhead is how many messages that may yet prove early are kept for marking.
	// The count does not depend on it.
	keptAhead = 1000
	// outOfOrderBatchTime is how long messages out of order are gathered into one event.
	outOfOrderBatchTime = time.Second
)

// keyOrder follows the order in which a group processes each key's messages.
type keyOrder struct {
	keys map[int32]keyRuns
	// ahead has recent messages that were processed with an earlier one outstanding.
	ahead []keyedOffset
	// unemitted counts the out-of-order messages found since unemittedSince, for which no event has been
	// emitted yet.
	unemitted       int64
	unemittedSince  time.Duration
	unemittedReason string
}

// keyRuns has the sequence numbers of one key that were processed and are not yet
// known to have been early, as a stack with the highest on top.
type keyRuns struct {
	runs [4]Run
	n    int
}

type keyedOffset struct {
	input.Position
	key      int32
	sequence int64
}

// push adds a sequence number, and removes and counts those above it.
func (k *keyRuns) push(sequence int64) (early int64) {
	for ; k.n > 0 && k.runs[k.n-1].First > sequence; k.n-- {
		early += k.runs[k.n-1].Len()
	}
	switch {
	case k.n > 0 && k.runs[k.n-1].Last >= sequence-1:
		k.runs[k.n-1].Last = max(k.runs[k.n-1].Last, sequence)
		return early
	case k.n == len(k.runs):
		k.n = copy(k.runs[:], k.runs[1:])
	}
	k.runs[k.n] = Run{sequence, sequence}
	k.n++
	return early
}

// noteOrder takes a message that is processed for the first time.
func (tr *traffic) noteOrder(message input.Message) {
	o := &tr.order
	runs, known := o.keys[message.KeyNumber]
	if message.Sequence <= 0 || !known && len(o.keys) >= keptKeys {
		return
	}
	if o.keys == nil {
		o.keys = map[int32]keyRuns{}
	}
	if early := runs.push(message.Sequence); early > 0 {
		tr.countEarly(early)
		o.ahead = slices.DeleteFunc(o.ahead, func(later keyedOffset) bool {
			overtook := later.key == message.KeyNumber && later.sequence > message.Sequence
			if partition := tr.partitions.byName[later.TopicPartition]; overtook && partition != nil {
				partition.Early = partition.Early.marked(Run{later.Offset, later.Offset})
			}
			return overtook
		})
	}
	o.keys[message.KeyNumber] = runs
	if runs.runs[runs.n-1].First > 1 {
		o.ahead = keepLast(append(o.ahead, keyedOffset{input.Position{TopicPartition: message.TopicPartition, Offset: message.Offset}, message.KeyNumber, message.Sequence}), keptAhead)
	}
}

func (tr *traffic) countEarly(early int64) {
	o := &tr.order
	if o.unemitted == 0 {
		o.unemittedSince = tr.status.now()
	}
	o.unemittedReason = ""
	if tr.status.Setup.Shares() {
		o.unemittedReason = withinPartition
	}
	o.unemitted += early
	tr.OutOfOrder += early
}

// publishOutOfOrder tells of the messages found early, once no more are to be waited
// for, or at once if now is set.
func (tr *traffic) publishOutOfOrder(now bool) {
	if o := &tr.order; o.unemitted > 0 && (now || tr.status.now()-o.unemittedSince >= outOfOrderBatchTime) {
		tr.status.emit(Event{Type: EventOutOfOrder, Messages: o.unemitted, Reason: o.unemittedReason})
		o.unemitted = 0
	}
}
