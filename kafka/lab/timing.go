package lab

import (
	"cmp"
	"time"
)

// timing holds a member's intervals and timeouts.
type timing struct {
	work   time.Duration
	revoke time.Duration
	fetching
	// heartbeat rises by default as the group grows, to keep the load flat.
	heartbeat time.Duration
	commit    time.Duration
	// poll is max.poll.interval.ms, or zero for no limit.
	poll time.Duration
	// refresh is how often a classic member looks for new partitions.
	refresh time.Duration
	// rebalance is how long the broker waits for a member to let go, and
	// session how long it waits for a heartbeat.
	rebalance time.Duration
	session   time.Duration
}

func (c *Config) timing(members, partitions int) timing {
	given := c.Consumers
	t := timing{work: c.WorkTime, revoke: c.RevokeTime, poll: given.MaxPollInterval, commit: cmp.Or(given.CommitInterval, commitInterval)}
	interval := intervalFor(members)
	t.fetching = fetchingFor(members, partitions)
	t.refresh = max(2*t.wait, time.Duration(members*partitions)*20*time.Microsecond)
	t.heartbeat = cmp.Or(given.HeartbeatInterval, min(interval, cmp.Or(given.SessionTimeout, MaxInterval)/3))
	// Even a slow member must let go in time, after its last fetch. The 6 s session that
	// results by default is the shortest that a stock broker accepts.
	t.rebalance = max(5*time.Second, c.RevokeTime+slowRevoke+t.heartbeat+time.Second+t.wait-interval)
	t.session = cmp.Or(given.SessionTimeout, t.rebalance+time.Second)
	t.rebalance = cmp.Or(t.poll, t.rebalance) // one setting is both, as in Java
	return t
}

// brokerTiming is what a broker says of its groups. What it would not tell is zero.
type brokerTiming struct {
	// session and heartbeat are those of every KIP-848 member.
	session, heartbeat time.Duration
	// A classic member's session must be within these.
	minSession, maxSession time.Duration
	share                  shareTiming
}

func (b brokerTiming) allows(session time.Duration) error {
	switch {
	case session > 0 && session < b.minSession:
		return refuse("The session timeout (%s) is shorter than this broker's group.min.session.timeout.ms (%s)", session, b.minSession)
	case b.maxSession > 0 && session > b.maxSession:
		return refuse("The session timeout (%s) is longer than this broker's group.max.session.timeout.ms (%s)", session, b.maxSession)
	}
	return nil
}

// shareTiming is what a broker sets for its share groups. What it would not tell is zero.
type shareTiming struct{ session, heartbeat, lock time.Duration }
