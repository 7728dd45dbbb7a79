package lesson

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

const (
	// An expectation's default time. On a stock Kafka, a KIP-848 member's session
	// alone lasts 45 s.
	embeddedTimeout = 20 * time.Second
	brokerTimeout   = 90 * time.Second
	checkInterval   = 10 * time.Millisecond
)

// Unmet is the error of an expectation that did not come to hold.
type Unmet struct {
	Wanted, Seen string
	After        time.Duration
}

func (u *Unmet) Error() string {
	return fmt.Sprintf("expected %s within %s, but saw %s", u.Wanted, u.After, u.Seen)
}

func (r *Runner) expect(ctx context.Context, e *Expectation) error {
	r.cue.Wanted, r.cue.Seen = e.Wanted(), ""
	r.publishCue(input.CueAct)
	timeout, since := r.timeoutOf(e), r.session.Now()
	holds := r.await(ctx, e, since, timeout)
	r.cue.Wanted = e.Wanted()
	unmet := &Unmet{r.cue.Wanted, r.cue.Seen, timeout}
	r.cue.Waits, r.skippedExpect = false, !holds
	if holds {
		r.publishCue(input.CueMet)
	} else if ctx.Err() == nil {
		r.publishCue(input.CueUnmet)
	}
	r.cue.Wanted, r.cue.Seen = "", ""
	if holds || r.learner.tookOver.Load() {
		return nil
	}
	return unmet
}

func (r *Runner) timeoutOf(e *Expectation) time.Duration {
	timeout := brokerTimeout
	r.session.Read(func(s *group.State) {
		if s.Setup.Embedded {
			timeout = embeddedTimeout
		}
	})
	return cmp.Or(e.Timeout, r.scenario.Timeout, timeout)
}

// await reports whether the expectation came to hold. Once the user has taken
// over it has no time limit, and their key ends it.
func (r *Runner) await(ctx context.Context, e *Expectation, since, timeout time.Duration) (holds bool) {
	for {
		r.session.Read(func(s *group.State) { r.cue.Seen, holds = r.check(s, e, since) })
		switch takenOver := r.learner.tookOver.Load(); {
		case holds || !takenOver && r.session.Now()-since > timeout:
			return holds
		case takenOver && !r.cue.Waits:
			r.cue.Wanted = e.learnerPhrase() // show the learner what the lesson is waiting for
			r.startWaiting()
			r.publishCue(input.CueAct)
		}
		select {
		case <-time.After(checkInterval):
		case <-r.learner.answers:
			if r.cue.Waits {
				return false
			}
		case <-ctx.Done():
			return false
		}
	}
}

// check tests the expectation on its group. In a comparison it must hold in each
// mode that the scenario is meant for, and the others must have settled as far.
func (r *Runner) check(s *group.State, e *Expectation, since time.Duration) (seen string, holds bool) {
	groups := r.groups(s, e.Group)
	applies := func(g *group.Group) bool {
		return len(groups) == 1 || slices.ContainsFunc(r.scenario.Modes, func(m input.Mode) bool {
			return m == g.Setup.Mode || m == input.ModeStatic && g.Setup.Mode == input.ModeConsumer
		})
	}
	quiet := !slices.ContainsFunc(groups, func(g *group.Group) bool { return applies(g) && g.Counts() == nil })
	for _, g := range groups {
		snap := r.snapshot(s, g, e, since)
		switch {
		case applies(g):
			seen, holds = e.check(snap)
		case quiet && g.Counts() == nil:
			seen, holds = snap.unknown(), false
		default:
			holds = true
		}
		if !holds && len(groups) > 1 {
			seen += " in group " + g.Name
		}
		if !holds {
			break
		}
	}
	return seen, holds
}

func (r *Runner) snapshot(s *group.State, g *group.Group, e *Expectation, since time.Duration) *snapshot {
	snap := &snapshot{state: s, group: g, member: e.Member, reader: e.Reader, cost: r.baseline.costSince(s, g), since: since}
	snap.countedFrom = r.baseline.at
	if e.Topic != "" {
		snap.topic = r.prefix + e.Topic
	}
	return snap
}
