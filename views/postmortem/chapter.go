package postmortem

import (
	"slices"
	"time"

	"partiscope/kafka/group"
)

// chapter is the whole history of one group, of which a State keeps only the
// recent part.
type chapter struct {
	*group.Group
	// end is the time of the last input while the group was followed.
	end time.Duration

	rebalances []*group.Rebalance
	protocols  []string
	// incidents are the events that are no part of a rebalance.
	incidents []group.Event

	roster   roster
	timeline timeline
	lags     lags
	findings findings
	outages  outages
}

func newChapter(g *group.Group) *chapter {
	return &chapter{
		Group: g, roster: newRoster(), timeline: newTimeline(),
		lags: lags{peaks: map[group.TP]peak{}}, findings: findings{},
		outages: outages{polls: silence{since: g.FirstSeen}, offsets: silence{since: g.FirstSeen}},
	}
}

// follow looks at the group after an input. Only the broker's replies, which list
// every member or partition themselves, cost a walk over them all.
func (c *chapter) follow(in group.Input, events []group.Event) {
	c.end = in.At
	if last := c.Last(); last != nil && last.Number > len(c.rebalances) {
		c.rebalances = append(c.rebalances, last)
	}
	switch {
	case in.Poll != nil && in.Poll.Group == c.Name:
		c.outages.polled(in.At, c.Setup.Interval)
		c.roster.look(c.Group, in.At)
		c.timeline.look(c.Group, in.At)
		c.noteProtocol()
	case in.Offsets != nil && in.Offsets.Group == c.Name:
		c.outages.gotOffsets(in.At)
		c.timeline.retire(c.Group, in.At)
		c.lags.look(c.Group, in.At)
		c.findings.look(c.Group, in.At)
	case in.Report != nil && in.Report.Group == c.Name:
		c.roster.see(c.Member(in.Report.Member), in.At)
		c.timeline.reported(c.Group, in.At)
	case in.Trouble != nil && in.Trouble.Group == c.Name:
		c.outages.failed(in.Trouble)
	}
	for _, e := range events {
		if e.Group == c.Name || e.Group == "" {
			c.keep(e)
		}
	}
}

func (c *chapter) keep(e group.Event) {
	switch e.Type {
	case group.EventJoined, group.EventLeft:
		c.roster.count(c.Member(e.Member), e)
	case group.EventAway, group.EventReturned, group.EventKilled, group.EventFailed, group.EventFrozen, group.EventThawed,
		group.EventSlowed, group.EventSpedUp, group.EventRate, group.EventDeleted:
		c.incidents = append(c.incidents, e)
	}
}

// noteProtocol waits for members, as an empty group does not say what it speaks.
func (c *chapter) noteProtocol() {
	if len(c.Members) == 0 || c.Assignor == "" {
		return
	}
	if name := protocolName(c.Protocol, c.Assignor); !slices.Contains(c.protocols, name) {
		c.protocols = append(c.protocols, name)
	}
}

// answered reports whether the broker ever described the group.
func (c *chapter) answered() bool { return c.outages.answered }

// timed reports whether the rebalance's duration and pause can be relied on.
func (c *chapter) timed(r *group.Rebalance) bool {
	return !r.Partial && (r.Settled || !r.Estimated || !c.outages.polls.broken(c.end, c.Setup.Interval))
}

// took is at least what polls can tell apart, if it comes from them.
func (c *chapter) took(r *group.Rebalance) time.Duration {
	if r.Estimated {
		return max(r.Duration(c.end), 100*time.Millisecond)
	}
	return r.Duration(c.end)
}

// opaque reports whether polls cannot tell if the members gave up everything.
func opaque(r *group.Rebalance) bool {
	return r.Estimated && r.Protocol == group.Classic && !r.Eager && r.Assignor != "cooperative-sticky"
}

// heldUp reports whether the wait for a member is news: somebody is always last.
func (c *chapter) heldUp(r *group.Rebalance) bool {
	return r.Waited > c.Setup.RevokeTime+time.Second/2
}

// costliest is the timed rebalance that paused the most, or nil.
func (c *chapter) costliest() *group.Rebalance {
	var worst *group.Rebalance
	var most time.Duration
	for _, r := range c.rebalances {
		if paused := r.Paused(c.end); c.timed(r) && paused > most {
			worst, most = r, paused
		}
	}
	return worst
}
