package lab

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// Limits on the settings of members and keys.
const (
	MinPollInterval = 100 * time.Millisecond
	MinSession      = time.Second
	MinHeartbeat    = 10 * time.Millisecond
	// MinCommitInterval is the least that franz-go takes.
	MinCommitInterval = 100 * time.Millisecond
	// MaxInterval bounds all four, and is the longest session that a stock broker allows.
	MaxInterval = 30 * time.Minute
	MaxKeys     = 1000
)

// Commit says when a member commits a message.
type Commit string

// The times to commit. The empty one is CommitAfter.
const (
	CommitAfter  Commit = "after"  // at least once
	CommitBefore Commit = "before" // at most once
)

// Commits lists the times to commit.
var Commits = []Commit{CommitAfter, CommitBefore}

// Consumers has the Kafka settings of every member. A zero is the playground's
// default, which for MaxPollInterval is no limit.
type Consumers struct {
	MaxPollInterval   time.Duration
	SessionTimeout    time.Duration
	HeartbeatInterval time.Duration
	CommitInterval    time.Duration
	Commit            Commit
}

// Keys describes the keys of the producer's numbers. With no Count they have none.
type Keys struct {
	Count int
	// Hot is the first key's share of the messages, or zero if all keys are alike.
	Hot float64
}

// ParseShare reads a share such as 0.9 or 90%.
func ParseShare(text string) (float64, error) {
	text, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if percent {
		share /= 100
	}
	if err != nil || math.IsNaN(share) || share < 0.01 || share > 1 {
		return 0, errors.New("want a share from 0.01 to 1, such as 0.9 or 90%")
	}
	return share, nil
}

// Check says what is wrong with the keys, if anything.
func (k Keys) Check() error {
	switch {
	case k.Hot == 0:
		return nil
	case k.Count < 2:
		return errors.New("a hot key needs at least 2 keys to stand out from")
	case k.Hot*float64(k.Count) < 1:
		return fmt.Errorf("a share of %g is less than each of %d keys gets anyway, so that key would not be hot", k.Hot, k.Count)
	}
	return nil
}

// Check says which of the settings cannot go together, given the time of a revoke
// callback and of a message.
func (c Consumers) Check(revoke, work time.Duration) error {
	heartbeat := cmp.Or(c.HeartbeatInterval, minInterval)
	switch poll, session := c.MaxPollInterval, c.SessionTimeout; {
	case session > 0 && c.HeartbeatInterval >= session:
		return fmt.Errorf("the heartbeat interval (%s) must be shorter than the session timeout (%s), or every member would time out",
			heartbeat, session)
	case poll > 0 && poll <= work:
		return fmt.Errorf("the max poll interval (%s) must be longer than the work time (%s), or no message would ever be committed", poll, work)
	case poll > 0 && poll <= revoke+heartbeat:
		return fmt.Errorf("the max poll interval (%s) is also the rebalance timeout, "+
			"so it must be longer than a heartbeat interval (%s) and the revoke time (%s) together", poll, heartbeat, revoke)
	case c.Commit == CommitBefore && c.CommitInterval > 0:
		return errors.New("a commit interval has no use with commit before, which commits each message by itself")
	}
	return nil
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

// noteBrokersTiming says so if settings were given that members in this mode cannot have.
func (l *Lab) noteBrokersTiming(mode input.Mode) {
	given, broker := l.config.Consumers, l.features.timing
	if mode.Protocol() != input.Consumer || given.SessionTimeout+given.HeartbeatInterval == 0 {
		return
	}
	figures := ""
	if broker.session > 0 && broker.heartbeat > 0 {
		figures = fmt.Sprintf(" (%s and %s)", broker.session, broker.heartbeat)
	}
	l.reporter.notice("Under KIP-848 the broker sets the session timeout and the heartbeat interval%s, so yours do not apply.", figures)
}

// noteUnfairTiming says so if a comparison's KIP-848 group runs on other timings than
// the classic ones, as it does on a stock broker.
func (l *Lab) noteUnfairTiming() {
	ours, broker := l.timing(), l.features.timing
	classic := group.Timing{Heartbeat: ours.heartbeat, Session: ours.session}
	if why := classic.Unlike(group.Timing{Heartbeat: broker.heartbeat, Session: broker.session}); l.config.Compare && why != "" {
		l.reporter.notice("The timings are unfair: %s. The broker sets those of KIP-848.", why)
	}
}
