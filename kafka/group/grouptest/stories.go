package grouptest

import (
	"math/rand/v2"
	"slices"
	"time"

	"partiscope/kafka/input"
)

// story is something that happens to a group.
type story struct {
	name string
	// suits reports whether it can happen with a client, and may change the client's settings so that it can.
	suits func(*Client) bool
	// fit changes a drawn case to what the story needs.
	fit func(*Case, *rand.Rand)
	// lateBy is the longest after its onset that a watch may begin. It is nil for a healthy story.
	lateBy func(*Case) time.Duration
	// play is called as the group starts.
	play func(*world) plot
}

// plot is what a story tells the witness.
type plot struct {
	// shows reports whether polls have shown the fault by now. It is nil for a healthy story.
	shows func() bool
	// label fills in the right verdicts, at the end.
	label func(*Truth)
	// The watch goes on for atLeast after the onset, and for up to atMost while nothing has shown.
	atLeast, atMost time.Duration
}

var stories = []story{
	{name: "steady", play: steady},
	{name: "bursts", fit: fitBursts, play: bursts},
	{name: "hiccups", play: hiccups},
	{name: "deploy", fit: fitDeploy, play: deploy},
	{name: "scaling", fit: fitScaling, play: scaling},
	{name: "cron", suits: commitsOnLeaving, fit: fitCron, play: cron},
	{name: "rare-commits", suits: commitsRarely, play: steady},
	{name: "transactions", fit: func(c *Case, d *rand.Rand) { c.Transactions = drawTransactions(d) }, play: steady},
	{name: "self-assigned", fit: fitSelfAssigned, play: steady},
	{name: "compacted-hole", fit: fitBacklog, play: compactedHole},

	{name: "crash", lateBy: session, play: crash},
	{name: "crash-replaced", fit: restarts, lateBy: session, play: crash},
	{name: "hang", lateBy: minutes(4), play: hang},
	{name: "sigstop", fit: fitFreeze, lateBy: session, play: freeze},
	{name: "slow-member", suits: limitsHandlers, fit: fitBouts, lateBy: minutes(3), play: slowMember},
	{name: "crash-loop", fit: fitBouts, lateBy: minutes(3), play: crashLoop},
	{name: "duplicate-id", suits: fencesDuplicates, fit: fitDuplicate, lateBy: minutes(1), play: duplicateInstanceID},

	{name: "poison-hangs", suits: commitsWhenDone, fit: maybeRestarts, lateBy: minutes(6), play: poisonHangs},
	{name: "poison-kills", suits: commitsWhenDone, fit: maybeRestarts, lateBy: minutes(3), play: poisonKills},
	{name: "poison-fails", suits: commitsWhenDone, fit: maybeRestarts, lateBy: minutes(3), play: poisonFails},
	{name: "poison-retried", suits: commitsWhenDone, lateBy: minutes(6), play: poisonRetried},

	{name: "hot-partition", fit: fitHotPartition, lateBy: minutes(3), play: hotPartition},
	{name: "too-few-members", fit: fitTooFewMembers, lateBy: minutes(3), play: moreTraffic},
	{name: "too-few-partitions", fit: fitTooFewPartitions, lateBy: minutes(3), play: moreTraffic},
	{name: "slower-processing", fit: fitLoad, lateBy: minutes(3), play: slowerProcessing},
	{name: "retention", fit: fitRetention, lateBy: minutes(3), play: retention},

	{name: "outage", fit: lasts(time.Minute, 4*time.Minute), lateBy: minutes(1), play: outage},
	{name: "open-transaction", suits: readsCommitted, fit: fitOpenTransaction, lateBy: minutes(3), play: longTransaction},
	{name: "abandoned-topic", fit: fitAbandoned, lateBy: minutes(4), play: abandonedTopic},
	{name: "no-members", lateBy: minutes(6), play: noMembers},
	{name: "self-assigned-stall", fit: fitSelfAssigned, lateBy: minutes(3), play: selfAssignedStall},
	{name: "coordinator-outage", fit: lasts(20*time.Second, 90*time.Second), lateBy: minutes(1), play: coordinatorOutage},
}

// Stories lists the stories' names. A seed has the story at its remainder by their number.
func Stories() (names []string) {
	for _, s := range stories {
		names = append(names, s.name)
	}
	return names
}

func storyNamed(name string) story {
	return stories[slices.IndexFunc(stories, func(s story) bool { return s.name == name })]
}

func (w *world) begin() *plot {
	if w.Faultless {
		return new(steady(w))
	}
	return new(storyNamed(w.Story).play(w))
}

// atOnset has something done as the story begins.
func (w *world) atOnset(do func()) { w.after(w.Onset, do) }

// victim picks a process that has partitions.
func (w *world) victim() *process {
	return pick(w.dice, slices.DeleteFunc(slices.Clone(w.processes), func(p *process) bool { return len(p.owned) == 0 })...)
}

// oneOwner reports whether one member has all the partitions while the group is whole.
func (w *world) oneOwner() bool { return w.Members == 1 || w.Partitions == 1 }

// restart starts an ended process again, if anything does.
func (w *world) restart(p *process) {
	if w.Restart > 0 {
		w.after(w.Restart, func() { w.start(p.pod) })
	}
}

func minutes(n int) func(*Case) time.Duration {
	return func(*Case) time.Duration { return time.Duration(n) * time.Minute }
}

func session(c *Case) time.Duration { return c.Client.Session }

func lasts(least, most time.Duration) func(*Case, *rand.Rand) {
	return func(c *Case, d *rand.Rand) { c.Length = between(d, least, most) }
}

func restarts(c *Case, d *rand.Rand) { c.Restart = between(d, 2*time.Second, 25*time.Second) }

func maybeRestarts(c *Case, d *rand.Rand) {
	if chance(d, 0.7) && !c.Client.NumbersClientIDs { // a failed Connect task stays failed
		restarts(c, d)
	}
}

func commitsOnLeaving(c *Client) bool { return !c.NoFinalCommit }

func commitsRarely(c *Client) bool { return c.CommitEvery >= 30*time.Second }

func limitsHandlers(c *Client) bool { return c.handlerLimit() > 0 }

// fencesDuplicates is false under KIP-848, which refuses the newcomer and leaves the group as it is.
func fencesDuplicates(c *Client) bool { return c.canBeStatic && c.Protocol == input.Classic }

// commitsWhenDone has the application store an offset only after its record. Otherwise a poison
// would be committed by its first victim, and pass.
func commitsWhenDone(c *Client) bool {
	c.CommitsInHand = false
	return true
}

func readsCommitted(c *Client) bool {
	c.ReadCommitted = true
	return true
}
