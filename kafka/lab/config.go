// Package lab runs real consumers and a producer in this process, and does to
// them what the user asks: start, stop, kill, freeze, slow down, restart.
package lab

import (
	"errors"
	"net"
	"slices"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

// Limits on a playground.
const (
	MaxMembers    = 500
	MaxPartitions = 10_000
	MaxRate       = 10_000
	MaxRevokeTime = 10 * time.Second
	MaxWorkTime   = time.Second
)

const (
	// A slow member takes slowFactor times as long over a message, and
	// slowRevoke longer to revoke.
	slowFactor = 10
	slowRevoke = 2 * time.Second
	// downtime is how long a restarting member stays down.
	downtime = time.Second
	// commitInterval is also about how much work a kill causes to be repeated.
	commitInterval = time.Second
	// stockConsumerSession is Kafka's default for KIP-848.
	stockConsumerSession = 45 * time.Second
	retryBackoff         = 100 * time.Millisecond
)

// Modes lists the modes in the order that the mode key goes through them.
var Modes = []group.Mode{group.ModeEager, group.ModeCooperative, group.ModeConsumer, group.ModeStatic}

// Assignors lists the assignors of a mode, its default first.
func Assignors(mode group.Mode) []string {
	switch mode {
	case group.ModeEager:
		return []string{"range", "roundrobin", "sticky"}
	case group.ModeCooperative:
		return []string{"cooperative-sticky"}
	}
	return []string{"uniform", "range"}
}

// Config describes a playground.
type Config struct {
	Settings connect.Settings
	// Embedded means that the broker ends with the run, so nothing on it needs
	// protecting or tidying.
	Embedded   bool
	Topic      string
	Group      string
	Partitions int
	Consumers  int
	Mode       group.Mode
	// Assignor applies to Mode; empty means its default.
	Assignor string
	// Static gives members instance ids in every mode.
	Static     bool
	Rate       int
	RevokeTime time.Duration
	WorkTime   time.Duration
	// Confirm is asked before an existing topic or group is used. Its error
	// ends the start.
	Confirm func(question string) error
	// OnGroup is told the group's name at the start and whenever it changes,
	// and an empty name when the lab closes. Calls never overlap.
	OnGroup func(name string)
}

func (c *Config) assignor(mode group.Mode) string {
	if mode == c.Mode && slices.Contains(Assignors(mode), c.Assignor) {
		return c.Assignor
	}
	return Assignors(mode)[0]
}

// explain puts a library's network error in plain words, and leaves others be.
func (c *Config) explain(err error) error {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Addr != nil {
		return c.Settings.Explain(failure.Addr.String(), failure)
	}
	return err
}

// timing is the clock that a member lives by.
type timing struct {
	work   time.Duration
	revoke time.Duration
	// pace is the interval of classic heartbeats and the longest wait of a
	// fetch. It slows as the group grows, to keep the load flat.
	pace time.Duration
	// refresh is how often a classic member looks for new partitions.
	refresh time.Duration
	// rebalance is how long the broker waits for a member to let go, and
	// session how long it waits for a heartbeat.
	rebalance time.Duration
	session   time.Duration
}

func (c *Config) timing(members, partitions int) timing {
	t := timing{work: c.WorkTime, revoke: c.RevokeTime}
	t.pace = max(100*time.Millisecond, time.Duration(members)*3*time.Millisecond)
	t.refresh = max(2*t.pace, time.Duration(members*partitions)*20*time.Microsecond)
	// Even a slow member must let go in time. The 6 s session that results by
	// default is the shortest that a stock broker accepts.
	t.rebalance = max(5*time.Second, c.RevokeTime+slowRevoke+t.pace+time.Second)
	t.session = t.rebalance + time.Second
	return t
}

// memberName counts A to Z, then AA, AB and so on.
func memberName(n int) string {
	name := string(rune('A' + n%26))
	if n >= 26 {
		return memberName(n/26-1) + name
	}
	return name
}
