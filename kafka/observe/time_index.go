package observe

import "time"

// ListOffsets by time answers with the first record stamped at or after that time, and with that
// record's timestamp. So it only ever shows records that are newer than all before them. The rest
// are hidden: those that share a batch's timestamp, and those that are out of order.

// These times are in milliseconds, as Kafka's timestamps are.
const (
	// clockSlack is how far a producer's clock may differ from ours, its batching delay included.
	clockSlack = 5000
	// A search first looks firstStep back, and then stepGrowth times as far each time. It starts
	// from the present because old segments may be in remote storage.
	firstStep, stepGrowth = 8000, 8
	// A date is found to within leastPrecision, or one part in precisionShare of its age.
	leastPrecision, precisionShare = 1000, 100
	// Two counts of offsets are alike if they are within this factor.
	alikeFactor = 10
)

// stamp is a record's offset, and its timestamp in Unix milliseconds.
type stamp struct{ offset, millis int64 }

// timeIndex is what ListOffsets has told of one partition's log, as it was at one moment. Searches
// for different offsets begin with the same lookups, so they share it.
type timeIndex struct {
	start int64
	// end is the log end and the time of day at that moment, and at is the run's clock then.
	end stamp
	at  time.Duration
	// answers are by the time that was asked for.
	answers map[int64]stamp
	// current is set once a record that was seen to arrive has proved to be stamped with that time.
	current bool
}

func (x *timeIndex) toMillis(at time.Duration) int64 {
	return x.end.millis + (at - x.at).Milliseconds()
}

func (x *timeIndex) toRunTime(millis int64) time.Duration {
	return x.at + time.Duration(millis-x.end.millis)*time.Millisecond
}

// add keeps an answer. No record, or one that came after the index's moment, counts as the end.
func (x *timeIndex) add(asked int64, answer stamp) {
	if answer.offset < 0 || answer.offset >= x.end.offset {
		answer = x.end
	}
	x.answers[asked] = answer
}

// dating is how far the answers in an index take a search.
type dating struct {
	// next is the time to look up, unless the search is done.
	next int64
	done bool
	// written is the record's timestamp, if inOrder.
	written int64
	inOrder bool
}

// date looks for the timestamp of the first record at or after an offset. It starts afresh at each
// call, and gets one lookup further with each answer that has been added.
func (x *timeIndex) date(offset int64) dating {
	b := bisection{index: x, target: max(offset, x.start), dating: dating{done: true}}
	b.written, b.inOrder = b.run()
	return b.dating
}

// bisection closes in on the target offset, between a record below it and one above it.
type bisection struct {
	dating
	index        *timeIndex
	target       int64
	below, above stamp
	// ceiling is later than the timestamp of every record below the target.
	ceiling int64
}

// firstFrom returns the first record stamped at or after a time. If that has not been looked up, it
// notes the first such time and returns the end, so that the run finishes with a result to discard.
func (b *bisection) firstFrom(millis int64) stamp {
	answer, known := b.index.answers[millis]
	if known {
		return answer
	}
	if b.done {
		b.next, b.done = millis, false
	}
	return b.index.end
}

// narrow moves one bound to the first record from a time on, and reports whether that is below the target.
func (b *bisection) narrow(millis int64) (isBelow bool) {
	found := b.firstFrom(millis)
	if found.offset < b.target {
		b.below = found
		return true
	}
	b.above, b.ceiling = found, millis
	return false
}

func (b *bisection) run() (written int64, inOrder bool) {
	end := b.index.end
	b.above, b.ceiling = end, end.millis+clockSlack
	if b.firstFrom(b.ceiling) != end {
		return 0, false // a record from the future hides all that follow it
	}
	step := int64(firstStep)
	if b.target == b.index.start {
		step = end.millis
	}
	for ; !b.narrow(max(0, end.millis-step)); step *= stepGrowth {
		if b.above.offset == b.target || b.ceiling == 0 {
			return b.above.millis, b.above != end
		}
	}
	return b.closeIn()
}

// closeIn halves the time between the bounds. A step that finds no new record has landed in a quiet
// spell, which halving would be slow to cross, so the search then strides up from below.
func (b *bisection) closeIn() (written int64, inOrder bool) {
	lowest := b.below
	for stride := b.ceiling; b.below.millis+1 < b.ceiling; {
		if b.closeEnough(max(offsetsPerMilli(lowest, b.below), offsetsPerMilli(b.above, b.index.end))) {
			share := float64(b.target-b.below.offset) / float64(b.gap())
			return b.below.millis + int64(share*float64(b.above.millis-b.below.millis)), true
		}
		below, above := b.below, b.above
		switch isBelow := b.narrow(below.millis + min(stride, (b.ceiling-below.millis)/2)); {
		case isBelow:
			stride = max(stride, stepGrowth*(b.below.millis-below.millis))
		case b.above.offset == b.target:
			return b.above.millis, true
		case b.above == above:
			stride = 1
		}
	}
	return b.below.millis, b.hiddenByBatch()
}

func (b *bisection) gap() int64 { return b.above.offset - b.below.offset }

func (b *bisection) precision() int64 {
	return max(leastPrecision, (b.index.end.millis-b.above.millis)/precisionShare)
}

func offsetsPerMilli(from, to stamp) float64 {
	return float64(to.offset-from.offset) / float64(max(1, to.millis-from.millis))
}

// closeEnough reports whether the bounds are within the precision, both by their timestamps and by
// how long the offsets between them take at the log's pace. A record that was stamped ahead of its
// time brings the timestamps together, but not the offsets.
func (b *bisection) closeEnough(pace float64) bool {
	return b.above.millis-b.below.millis <= b.precision() && float64(b.gap()) <= alikeFactor*pace*float64(b.precision())
}

// hiddenByBatch reports whether the hidden offsets around the target were written together with the
// record below them. They could also be out of order, or compacted away. So it takes them for a
// batch only if the log has a like number at once both after them and at its start.
func (b *bisection) hiddenByBatch() bool {
	hasLikeBatch := func(from stamp) bool {
		until := b.firstFrom(from.millis + b.precision()).offset
		count := until - from.offset
		if from.offset < b.target && b.target < until {
			count -= b.gap() // they are no evidence for themselves
		}
		return b.gap() <= alikeFactor*count
	}
	if b.gap() <= alikeFactor {
		return true
	}
	if b.above != b.index.end && !hasLikeBatch(b.above) {
		return false
	}
	first := b.firstFrom(0)
	return first == b.below || hasLikeBatch(first)
}
