package grouptest

import (
	"time"

	"partiscope/kafka/input"
)

const (
	broker = "127.0.0.1:9092"
	// replyTime is how long each request takes.
	replyTime = 5 * time.Millisecond
	// quietInterval is the time between polls of a group in a fleet, unless it changed in the last
	// changeWindow.
	quietInterval = time.Second
	changeWindow  = 6 * time.Second
	// stableInterval is the time between readings of the last stable offsets.
	stableInterval = 5 * time.Second
	// slowAfter is how long a request goes unanswered before that is told as trouble.
	slowAfter = 3 * time.Second
)

var began = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

// poller feeds what kafka/observe would.
type poller struct {
	world *world
	feed  func(input.Timed)
	// clock is the time of the last input, on the watch's clock.
	clock time.Duration

	last                  *input.Poll
	changedAt, answeredAt time.Duration
	troubled              bool

	nextReading, nextStable time.Duration
	partitions              []polledPartition
}

// polledPartition is what the poller remembers of a partition.
type polledPartition struct {
	// checked is the commit at the last check of stable offsets, and stable what that check found.
	checked, stable int64
	// rested is the end at which it was last checked while caught up.
	rested int64
	// dated is the commit whose record's time was last fed.
	dated int64
}

// reply feeds the answer to a request that left at the clock's time.
func (p *poller) reply(in input.Input) {
	p.clock += replyTime
	p.feed(input.Timed{At: p.clock, Input: in})
}

func (p *poller) look() {
	w := p.world
	p.clock = w.now - w.WatchFrom
	if p.partitions == nil {
		p.begin()
	}
	if w.coordinatorDown {
		if !p.troubled && w.now-p.answeredAt >= slowAfter {
			p.troubled = true
			p.reply(&input.Trouble{Group: groupName, Text: "the broker at " + broker + " is slow: no answer to DescribeGroups yet"})
		}
		return
	}
	round := (w.now-w.WatchFrom)%quietInterval == 0
	if !w.Fleet || round || w.now-p.changedAt < changeWindow || p.troubled {
		p.describe(w.Fleet && round)
	}
	// Offsets are also read after each change, to date what members did.
	if p.last != nil && (w.now >= p.nextReading || p.changedAt == w.now) {
		p.readOffsets()
	}
}

func (p *poller) begin() {
	w := p.world
	p.answeredAt = w.now
	for range w.partitions {
		p.partitions = append(p.partitions, polledPartition{checked: none, stable: none, dated: none})
	}
	if !w.Fleet {
		p.reply(&input.Setup{Broker: broker, Group: groupName, Began: began, Interval: tick, OffsetsInterval: w.ReadEvery})
		return
	}
	p.reply(&input.Scope{Broker: broker, Began: began, Interval: tick, QuietInterval: quietInterval})
	p.reply(&input.Roster{Added: []string{groupName}, Listed: true, OffsetsInterval: w.ReadEvery})
}

var sweptGroups = []string{groupName}

// describe feeds a Poll. In a fleet's round, a Sweep stands for one that is unchanged.
func (p *poller) describe(sweep bool) {
	w, asked := p.world, p.clock
	poll := input.Poll{State: input.StateEmpty, Protocol: input.Classic}
	changed := p.last == nil
	if !changed && !w.roll.changed {
		poll = *p.last
	} else if w.coordinator != nil {
		poll = w.coordinator.describe()
		poll.Group, w.roll.changed = groupName, false
		changed = changed || !poll.Same(p.last)
	}
	if poll.Group, poll.Asked = groupName, asked; changed {
		p.changedAt = w.now
	}
	if changed || !sweep {
		p.last = new(poll)
		p.reply(p.last)
	}
	if sweep {
		p.reply(&input.Sweep{Coordinator: 1, Asked: asked, Groups: sweptGroups})
	}
	p.answeredAt, p.troubled = w.now, false
}

func (p *poller) readOffsets() {
	w := p.world
	p.nextReading = w.now + w.ReadEvery
	reading := &input.Offsets{Group: groupName, Asked: p.clock, Partitions: make([]input.PartitionOffsets, len(w.partitions))}
	var ages []input.RecordTime
	var sampled string // the last topic of which a moving partition was checked
	check := w.now >= p.nextStable
	if check {
		p.nextStable = w.now + stableInterval
	}
	// The extra topic's name sorts first.
	for row := range reading.Partitions {
		i := (row + w.Partitions) % len(w.partitions)
		part, known := w.partitions[i], &p.partitions[i]
		reading.Partitions[row] = input.PartitionOffsets{
			TopicPartition: part.TopicPartition, Committed: input.Known(part.committed), Start: input.Known(part.start), End: input.Known(part.end),
		}
		if check {
			stands := known.checked == part.committed && part.committed < part.end
			rests := known.checked == part.committed && part.committed == part.end && known.rested < part.end
			if rests {
				known.rested = part.end
			}
			sample := known.checked != part.committed && sampled != part.Topic
			if sample {
				sampled = part.Topic
			}
			if known.checked, known.stable = part.committed, none; (stands || rests || sample) && part.stable() < part.end {
				known.stable = part.stable()
			}
			if stands && known.dated != part.committed && !w.Unordered {
				if written, exists := part.writtenAt(part.committed); exists {
					known.dated = part.committed
					ages = append(ages, input.RecordTime{Position: input.Position{TopicPartition: part.TopicPartition, Offset: part.committed}, Written: written - w.WatchFrom})
				}
			}
		}
		if part.committed <= known.stable || check && known.stable != none {
			reading.Stable = append(reading.Stable, input.Position{TopicPartition: part.TopicPartition, Offset: known.stable})
		}
	}
	p.reply(reading)
	if len(ages) > 0 {
		p.reply(&input.Ages{Group: groupName, Records: ages})
	}
}
