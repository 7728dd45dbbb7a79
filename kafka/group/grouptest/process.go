package grouptest

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

// fetchRecords is how many records of 1 kB fit in max.partition.fetch.bytes.
const fetchRecords = 1000

type life int

const (
	running life = iota
	closing      // it will close after its batch
	frozen
	ended
)

// process is one consumer: an application's loop around a client.
type process struct {
	world *world
	pod
	life life

	// member is the member that it believes itself to be, or nil.
	member *member
	// ownID is its member id under KIP-848, where a client makes one up and keeps it.
	ownID string
	// dropped means that it knows that it is a member no longer.
	dropped                   bool
	nextHeartbeat, nextCommit time.Duration

	owned []*partition
	batch []chunk
	// turn is the index in owned of the partition that is being handed over, and fetched how many
	// of its records have been fetched and still wait for that.
	turn    int
	fetched int64
	// credit is how many records it has had the time for.
	credit float64
	// A handler that hangs does so from blockedSince until blockedUntil.
	blockedSince, blockedUntil time.Duration
	// overran means that the handler has outlasted the poll interval.
	overran bool
	// retrying is a partition whose next record it will never get past. With retriesInPoll the
	// error comes from poll itself, which then returns no other partition's records either.
	retrying      *partition
	retriesInPoll bool
}

// chunk is one partition's part of a batch.
type chunk struct {
	*partition
	records int64
}

func (p *process) blocked() bool { return p.world.now < p.blockedUntil }

func (p *process) alive() bool { return p.life == running || p.life == closing }

func (p *process) step() {
	if !p.alive() {
		return
	}
	p.keepMembership()
	if p.world.Client.Commits == TimerInBackground {
		p.commitIfDue()
	}
	if !p.blocked() {
		p.consume()
	} else if p.world.Client.rejoinsInBackground && !p.overran {
		p.followGroup()
	}
}

func (p *process) overranPollInterval() bool {
	limit := p.world.Client.PollInterval
	return p.blocked() && limit > 0 && p.world.now-p.blockedSince >= limit
}

// keepMembership is the client's heartbeat thread.
func (p *process) keepMembership() {
	w := p.world
	p.overran = p.overran || p.overranPollInterval()
	switch {
	case p.member == nil || p.dropped || w.coordinatorDown:
	case p.overran && (!w.Client.leavesOnReturn || !p.blocked()):
		w.witness.note("%s is past its poll interval", p.name)
		p.leave()
	case w.now < p.nextHeartbeat || p.blocked() && w.Client.heartbeatsInLoop:
	case !p.member.listed:
		p.dropped = true
	default:
		p.nextHeartbeat, p.member.heardAt = w.now+w.Client.heartbeat(), w.now
		if w.Client.heartbeatsInLoop { // it first waits for the fetch under way
			p.nextHeartbeat += w.between(0, w.Client.heartbeat()*2/3)
		}
		w.coordinator.heartbeat(p.member)
	}
}

func (p *process) leave() {
	if p.member != nil && p.member.listed && !p.world.coordinatorDown {
		p.world.coordinator.leave(p.member)
	}
	p.dropped = true
}

// followGroup does what the coordinator has asked for.
func (p *process) followGroup() {
	w := p.world
	if w.coordinator == nil || w.coordinatorDown {
		return
	}
	if p.dropped {
		if p.member.fenced {
			p.end("is fenced, and exits")
			w.after(w.Restart, func() { w.start(p.pod) })
			return
		}
		p.release(p.owned)
		p.member, p.dropped, p.overran = nil, false, false
	}
	if p.member == nil {
		p.member, p.nextHeartbeat = w.coordinator.join(p), w.now+w.Client.heartbeat()
	}
	if p.member.listed {
		w.coordinator.follow(p.member)
	}
}

// consume spends a tick on polling and processing.
func (p *process) consume() {
	client := &p.world.Client
	p.credit += float64(tick) / float64(p.world.work)
	for {
		if len(p.batch) == 0 && !p.poll() {
			p.credit = 0
			return
		}
		finished := p.handleBatch()
		if client.Commits == EachMessage && p.alive() || client.Commits == EachBatch && finished {
			p.commit()
		}
		if !finished {
			return
		}
	}
}

// poll is the call between two batches. It reports whether there is a new one.
func (p *process) poll() bool {
	for _, part := range p.owned {
		if part.reader == p {
			part.polled = part.position
		}
	}
	if p.life == closing {
		p.close("closes")
		return false
	}
	p.followGroup()
	if p.world.Client.Commits == TimerInPoll {
		p.commitIfDue()
	}
	if p.alive() && (p.retrying == nil || !p.retriesInPoll) {
		p.fetch()
	}
	return len(p.batch) > 0
}

func (p *process) fetch() {
	w := p.world
	// Batches that take less than a tick run together.
	room := max(min(w.Client.Batch, int64(w.longestBatch()/w.work)), int64(tick/w.work), 1)
	share := int64(fetchRecords)
	if !w.Client.drains {
		share = max(1, room/int64(max(1, len(p.owned))))
	}
	share = max(share, int64(tick/w.work))
	for range p.owned {
		if p.turn >= len(p.owned) {
			p.turn = 0
		}
		part, records := p.owned[p.turn], int64(0)
		if part.position < part.end && part.reader == p && part != p.retrying && w.now >= part.fetchedAt {
			if p.fetched == 0 {
				p.fetched, _ = part.read(part.position, part.fetchable(), share)
			}
			records, _ = part.read(part.position, part.fetchable(), min(room, p.fetched))
		}
		if records > 0 {
			p.batch, room, p.fetched = append(p.batch, chunk{part, records}), room-records, p.fetched-records
		}
		if records == 0 || p.fetched == 0 {
			p.turn, p.fetched = p.turn+1, 0
		}
		if room == 0 {
			return
		}
	}
}

// handleBatch processes as much as there is time for, and reports whether that was all.
func (p *process) handleBatch() bool {
	w := p.world
	if w.beforeRecord != nil && !w.beforeRecord(p) {
		return false
	}
	for i := range p.batch {
		c := &p.batch[i]
		if c.reader != p {
			continue
		}
		wanted, limit := min(c.records, int64(p.credit)), c.end
		if c.poison != none {
			limit = c.poison
		}
		done, after := c.read(c.position, limit, wanted)
		c.position, c.records, p.credit = after, c.records-done, p.credit-float64(done)
		if done < wanted && c.poison != none {
			p.batch, p.credit = nil, 0
			w.onPoison(p, c.partition)
			return false
		}
		if done == wanted && c.records > 0 {
			p.batch = p.batch[i:]
			return false
		}
	}
	p.batch = p.batch[:0]
	return true
}

func (p *process) commitIfDue() {
	if w := p.world; w.now >= p.nextCommit {
		p.nextCommit = w.now + w.Client.CommitEvery
		p.commit()
	}
}

// commit stores the positions. A classic member that waits for JoinGroup's answer sends none.
func (p *process) commit() {
	w, m := p.world, p.member
	if w.coordinatorDown || w.coordinator != nil && (m == nil || !m.listed || m.joined || p.dropped) {
		return
	}
	moved := false
	for _, part := range p.owned {
		if part.reader != p || part.committed == part.end {
			continue
		}
		offset := part.position
		inHand := w.Client.CommitsInHand && len(p.batch) > 0 && p.batch[0].partition == part
		switch {
		case w.Client.commitsLastPoll && w.Client.Commits == TimerInBackground:
			offset = part.polled
		case inHand:
			_, offset = part.read(offset, part.end, 1)
		case w.Client.PastMarkers && len(p.batch) == 0:
			offset, _ = part.nextRecord(offset)
		}
		if offset > part.committed {
			part.commit(offset)
			moved = true
		}
	}
	if moved && m != nil && w.Client.Protocol == input.Classic {
		m.heardAt = w.now // a classic coordinator takes a commit for a heartbeat
	}
	if moved {
		w.witness.noteCommit(p)
	}
}

// commitOnRevoke is the commit before partitions are given up.
func (p *process) commitOnRevoke() {
	if !p.world.Client.NoFinalCommit {
		p.commit()
	}
}

func (p *process) take(part *partition) {
	part.reader, part.position = p, max(part.committed, part.start)
	part.polled, p.owned = part.position, append(p.owned, part)
	part.fetchedAt = p.world.now + p.world.between(tick, time.Second)
}

func (p *process) release(partitions []*partition) {
	for _, part := range partitions {
		if part.reader == p {
			part.reader = nil
		}
		if part == p.retrying {
			p.retrying = nil
		}
	}
	p.owned = slices.DeleteFunc(p.owned, func(part *partition) bool { return part.reader != p })
}

// adopt makes an assignment its own, and reports whether it had to give anything up.
func (p *process) adopt(assigned []*partition) (revoked bool) {
	if gone := without(p.owned, assigned); len(gone) > 0 {
		p.commitOnRevoke()
		p.release(gone)
		revoked = true
	}
	for _, part := range assigned {
		if part.reader != p {
			p.take(part)
		}
	}
	return revoked
}

func (p *process) block(length time.Duration) {
	p.blockedSince, p.blockedUntil, p.credit = p.world.now, p.world.now+length, 0
	p.world.witness.note("%s hangs in its handler%s", p.name, when(length < forEver, " for "+length.String()))
}

// stop has it close once its batch is done, as on SIGTERM.
func (p *process) stop() {
	if p.life == running {
		p.life = closing
	}
}

func (p *process) close(how string) {
	p.commitOnRevoke()
	p.end(how)
	p.leave()
}

func (p *process) end(how string) {
	p.life, p.batch = ended, nil
	p.release(p.owned)
	p.world.witness.note("%s %s", p.name, how)
}

func (p *process) topics() []string {
	if p.readsExtraTopic {
		return []string{extraTopic, mainTopic}
	}
	return []string{mainTopic}
}

// without returns those of some partitions that are not among others.
func without(some, others []*partition) (rest []*partition) {
	drop := make(map[*partition]bool, len(others))
	for _, part := range others {
		drop[part] = true
	}
	for _, part := range some {
		if !drop[part] {
			rest = append(rest, part)
		}
	}
	return rest
}

func setOf(partitions []*partition) input.Partitions {
	if len(partitions) == 0 {
		return nil
	}
	set := input.Partitions{}
	for _, part := range partitions {
		set.Add(part.TopicPartition)
	}
	for _, numbers := range set {
		slices.Sort(numbers)
	}
	return set
}
