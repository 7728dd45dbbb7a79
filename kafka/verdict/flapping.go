package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// This file tells of groups that keep rebalancing. A deploy or an autoscaler
// changes each seat once or twice, and so is no storm.

const (
	stormWindow     = 5 * time.Minute
	stormRebalances = 5
	// A seat flaps when its member has dropped out in silence twice, or has left
	// three times and been replaced within quickReturn.
	silentDropouts = 2
	cleanDropouts  = 3
	quickReturn    = 2 * time.Minute
	cleanWindow    = 10 * time.Minute

	// anySeat makes a storm with no cause continue the last such finding.
	anySeat = -1

	fencingWindow = 2 * time.Minute
	fencings      = 3
)

// exitsBySeat groups the exits that want picks.
func (j *Judge) exitsBySeat(want func(*exit) bool) [][]*exit {
	seats := map[int][]*exit{}
	for i := range j.exits {
		if e := &j.exits[i]; want(e) {
			seats[e.seat] = append(seats[e.seat], e)
		}
	}
	var grouped [][]*exit
	for _, seat := range slices.Sorted(maps.Keys(seats)) {
		grouped = append(grouped, seats[seat])
	}
	return grouped
}

// ongoing reports whether the next of a series of exits is still to be expected.
func (j *Judge) ongoing(exits []*exit) bool {
	first, last := exits[0], exits[len(exits)-1]
	period := (last.at - first.at) / time.Duration(len(exits)-1)
	return j.now-last.at < min(max(3*period, 2*time.Minute), 15*time.Minute)
}

// flappingSeats returns the exits of each seat that keeps being vacated.
func (r *review) flappingSeats() [][]*exit {
	counts := func(e *exit) bool { return e.judged && !e.victim && !e.deployed && !r.excused[e.seat] }
	seats, fleeting := r.exitsBySeat(counts), 0
	justFled := func(e *exit) bool { return e.fleeting() && !e.restarted && r.now-e.at < quickReturn }
	for _, exits := range seats {
		fleeting += len(where(exits, justFled))
	}
	return where(seats, func(exits []*exit) bool {
		last := exits[len(exits)-1]
		silent := where(exits, func(e *exit) bool { return e.dropped })
		quick := where(exits, func(e *exit) bool {
			return e.succeeded && e.succeededAt-e.at < quickReturn && last.at-e.at < cleanWindow
		})
		// After the last of its dropouts, it is worth waiting to see whether its work flows on.
		told := slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Kind == Storm && slices.Contains(f.seats, last.seat) })
		again := len(silent) >= silentDropouts && (told || silent[0].resolvedAt == 0 || silent[1].resolvedAt != 0)
		// A member that leaves in good order and stays away does not take the series up again.
		series := where(exits, func(e *exit) bool { return e.dropped || e.succeeded })
		return (again || len(quick) >= cleanDropouts) && r.ongoing(series) || fleeting >= cleanDropouts && slices.ContainsFunc(exits, justFled)
	})
}

// ownFaults picks the exits of one process after each of which its work flowed on.
// Those that were all resolved at once tell only that something else was mended.
func ownFaults(exits []*exit) []*exit {
	own := where(exits, func(e *exit) bool { return e.resolvedAt != 0 && (e.dropped || e.returned) })
	if len(own) == 0 {
		return nil
	}
	last := own[len(own)-1]
	own = where(own, func(e *exit) bool {
		return e.identity() == last.identity() || e.Host == last.Host && e.dropped && last.dropped
	})
	if own[0].resolvedAt > last.at {
		return nil
	}
	return own
}

func (r *review) flapping() {
	seats := r.flappingSeats()
	if len(seats) == 0 {
		return
	}
	f := Finding{Kind: Storm, Severity: Warning, Onset: r.now}
	var guilty [][]*exit
	for _, exits := range seats {
		// While a commit stands through it all, a message may be bringing them down.
		stands := func(p *partition) bool {
			return p.pressing() && !p.Unsubscribed && p.movedAt <= exits[0].at && p.commits > 0
		}
		if own := ownFaults(exits); len(own) >= silentDropouts && (own[0].dropped || !slices.ContainsFunc(r.partitions, stands)) {
			guilty = append(guilty, own)
		}
	}
	steady := where(r.members, func(m *member) bool {
		return !slices.ContainsFunc(seats, func(exits []*exit) bool { return exits[0].seat == m.seat })
	})
	// When what stood through a seat's dropouts moves at last, the fault is over.
	if first, last := seats[0][0], seats[0][len(seats[0])-1]; len(seats) == 1 && len(guilty) == 0 && first.dropped && first.resolvedAt > last.at {
		if r.excuse(seats[0]); r.now-first.resolvedAt < lingerFor {
			r.keep(Storm)
		}
		return
	}
	if len(guilty) == 0 || len(seats) > 1 && len(steady) == 0 {
		r.churn(f, seats)
		return
	}
	for _, exits := range guilty {
		last := exits[len(exits)-1]
		f.accuse(&last.member, cmp.Or(exits[0].stoppedAt, exits[0].at))
		r.excuse(exits)
	}
	exits := guilty[0]
	last := exits[len(exits)-1]
	f.Cause, f.Onset = SlowMember, max(f.Onset, r.firstLook)
	f.Title = suspectNames(f.Suspects) + text.Agree(len(f.Suspects), " keeps", " keep") + " dropping out and returning"
	f.Evidence = fmt.Sprintf("%s has dropped out %d times in %s", placed(&last.Member), len(exits), text.Length(r.now-exits[0].at))
	if !exits[0].returned {
		f.Evidence += ", counting the members that it took the place of"
	}
	f.Advice = "Read its log for crashes, restarts, and processing that outlasted max.poll.interval.ms."
	if at := slices.IndexFunc(exits, func(e *exit) bool { return e.dropped }); at >= 0 {
		f.Evidence += fmt.Sprintf(", after about %s without a commit", text.Length(exits[at].at-exits[at].stoppedAt))
		f.Advice = r.dropoutAdvice(exits[at])
	}
	f.Evidence += ". " + r.spentSince(exits[0].spent)
	r.churning = r.churning || len(steady) == 0 && !r.othersLeft(seats)
	r.raise(f, nil)
}

// othersLeft reports whether a member that did not flap has since gone for good. Those
// that flap then do not account for an empty group.
func (r *review) othersLeft(seats [][]*exit) bool {
	return slices.ContainsFunc(r.exits, func(e exit) bool {
		return !e.succeeded && e.at > seats[0][0].at && !slices.ContainsFunc(seats, func(exits []*exit) bool { return exits[0].seat == e.seat })
	})
}

// excuse keeps a flapping seat's present silence, and its partitions, from being
// told a second time.
func (r *review) excuse(exits []*exit) {
	seat := exits[0].seat
	r.excused[seat] = true
	for _, p := range r.partitions {
		if len(p.failures) > 0 && p.failures[0].seat == seat {
			r.explained[p] = true
		}
	}
}

// churn tells of seats that keep changing hands, when no process stands out.
func (r *review) churn(f Finding, seats [][]*exit) {
	n, troubles, first := 0, 0, seats[0][0]
	var standing []*partition
	for _, exits := range seats {
		n += len(exits)
		f.seats = append(f.seats, exits[0].seat)
		if exits[0].at < first.at {
			first = exits[0]
		}
		for _, e := range exits {
			troubles += rank(e.dropped || e.returned || e.fleeting() && e.resolvedAt == 0 || len(e.held) > 0 && !e.committed && e.resolvedAt > e.at+rateWindow)
			for _, p := range r.leftWaiting(e) {
				if r.explained[p] = true; len(p.failures) > 1 {
					standing = append(standing, p)
				}
			}
		}
		r.excuse(exits)
	}
	if r.churning = r.churning || troubles > 1; troubles <= 1 {
		f.Severity = Info // new members that work and leave in good order may be an autoscaler's
	}
	f.seats = append(f.seats, anySeat)
	f.Onset, f.Title = first.at, "Members keep leaving and joining"
	f.Evidence = fmt.Sprintf("%s have left in %s. %s", text.Count(n, "member"), text.Length(r.now-first.at), r.spentSince(first.spent))
	f.Advice = "Look for a crash loop, a failing liveness probe, an autoscaler with no cool-down, or processing that outlasts max.poll.interval.ms."
	if standing = inOrder(standing); len(standing) > 0 {
		f.Evidence += " " + r.standing(standing[0]) + "."
		f.Advice += " A message there may also be bringing them down."
	}
	// While it always gets the same partitions back, neither it nor they can be cleared.
	same := first.returned || first.lookalike && len(where(seats[0], func(e *exit) bool { return e.dropped })) > 1
	if exits := seats[0]; len(seats) == 1 && same && len(r.leftWaiting(first)) > 0 {
		standing = r.leftWaiting(first)
		f.Title = first.Label + " keeps dropping out, and coming back to the same partitions"
		f.Evidence = fmt.Sprintf("It has dropped out %d times in %s. %s. %s",
			len(exits), text.Length(r.now-first.at), r.standing(standing[0]), r.spentSince(first.spent))
		f.Advice = "Either this process is sick, or a message in " + partitionNames(standing) + " stops it. " +
			"Keep it out for a minute: if another member stops too, it is the message."
	}
	r.raise(f, standing)
}

// spentSince says what the rebalances since then have cost.
func (r *review) spentSince(before Cost) string {
	spent := r.group.Spent.less(before)
	made := "That made " + text.Count(spent.Rebalances+rank(r.group.Rebalancing), "rebalance")
	paused := text.Count(int64(spent.Paused.Round(time.Second)/time.Second), "partition-second")
	if text.Wide(spent.Paused, spent.PausedMin, spent.PausedMax) {
		paused += " (" + text.Bounds(spent.PausedMin, spent.PausedMax) + ")"
	}
	switch {
	case !r.group.Consumes || spent.Rebalances == 0 && r.group.Rebalancing:
		return made + "."
	case r.group.Rebalancing:
		return made + ", and paused about " + paused + " before the one that is under way."
	}
	return made + ", and paused about " + paused + "."
}

// storm tells of rebalances in which nobody comes or goes.
func (r *review) storm() {
	recent := where(r.restless, func(at time.Duration) bool { return r.now-at <= stormWindow })
	if len(recent) < stormRebalances || slices.ContainsFunc(r.found, func(f Finding) bool { return f.Kind == Storm || f.Kind == Fenced }) {
		return
	}
	f := Finding{
		Kind: Storm, Severity: Warning, Onset: recent[0], seats: []int{anySeat},
		Title:    "The group keeps rebalancing",
		Evidence: fmt.Sprintf("It has rebalanced %d times in %s, with nobody joining or leaving.", len(recent), text.Length(r.now-recent[0])),
		Advice:   "Look for a member that keeps subscribing anew, or a pattern whose topics keep changing. The broker's log gives each rebalance's reason.",
	}
	if r.group.Share || r.group.Streams {
		f.Advice = "Look for topics or subscriptions that keep changing. The broker's log gives the reason for each new epoch."
	} else if r.streams() {
		f.Advice = "Streams rebalances to probe warm-up tasks: see probing.rebalance.interval.ms and acceptable.recovery.lag."
	}
	r.raise(f, nil)
}

// fencing tells of an instance id that keeps being taken over.
func (r *review) fencing() {
	seats := where(r.exitsBySeat(func(e *exit) bool { return e.restarted && r.now-e.at < fencingWindow }), func(exits []*exit) bool {
		return len(exits) >= fencings
	})
	if len(seats) == 0 {
		return
	}
	exits := slices.MaxFunc(seats, func(a, b []*exit) int { return len(a) - len(b) })
	last := exits[len(exits)-1]
	f := Finding{
		Kind: Fenced, Severity: Warning, Onset: exits[0].at,
		Title:    "Instance id " + last.InstanceID + " keeps being taken over",
		Evidence: fmt.Sprintf("It has passed to a new member %d times in %s, each of which fences the one before.", len(exits), text.Length(r.now-exits[0].at)),
		Advice:   "Two processes may share this group.instance.id, or one may be in a crash loop. Look for FencedInstanceIdException in the logs.",
	}
	// One process that restarts does not go back and forth between two addresses.
	if at := slices.IndexFunc(exits, func(e *exit) bool { return e.identity() == last.successor }); at >= 0 && last.identity() != last.successor {
		rivals := []Member{last.Member, exits[at].Member}
		slices.SortFunc(rivals, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.ClientID, b.ClientID)) })
		f.Cause, f.Severity, f.Suspects = DuplicateInstanceID, Critical, rivals
		f.Title = "Two processes share instance id " + last.InstanceID
		f.Evidence += fmt.Sprintf(" It goes back and forth between %s at %s and %s at %s.",
			rivals[0].ClientID, address(rivals[0].Host), rivals[1].ClientID, address(rivals[1].Host))
		f.Advice = "Give each process a group.instance.id of its own, such as its StatefulSet pod's name."
	}
	var held []*partition
	for _, exits := range seats {
		r.excused[exits[0].seat] = true
		held = append(held, r.held[exits[0].Key]...)
		for _, e := range exits {
			e.victim = true
		}
	}
	r.raise(f, inOrder(held))
}
