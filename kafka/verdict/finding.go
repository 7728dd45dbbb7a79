package verdict

import (
	"cmp"
	"slices"
	"time"
)

// Kind names a symptom.
type Kind string

// The kinds of finding, spelled as in JSON.
const (
	Storm          Kind = "storm"
	StuckRebalance Kind = "stuck_rebalance"
	NoOwner        Kind = "no_owner"
	Stalled        Kind = "stalled"
	Growing        Kind = "lag_growing"
	Retention      Kind = "retention"
	Fenced         Kind = "fenced"
	Shared         Kind = "shared"
	Misassigned    Kind = "misassigned"
	Skew           Kind = "skew"
	Idle           Kind = "idle"
)

// Cause names what explains a finding.
type Cause string

// The causes, spelled as in JSON.
const (
	memberSilent        Cause = "member_silent"
	stuckMessage        Cause = "stuck_message"
	slowMember          Cause = "slow_member"
	hotPartition        Cause = "hot_partition"
	tooFewMembers       Cause = "too_few_members"
	tooFewPartitions    Cause = "too_few_partitions"
	abandonedTopic      Cause = "abandoned_topic"
	noMembers           Cause = "no_members"
	openTransaction     Cause = "open_transaction"
	memberNotRejoining  Cause = "member_not_rejoining"
	leaderNotSyncing    Cause = "leader_not_syncing"
	duplicateInstanceID Cause = "duplicate_instance_id"
	doubleAssignment    Cause = "double_assignment"
	notSubscribed       Cause = "not_subscribed"
	retentionOvertaking Cause = "retention_overtaking"
)

// Severity orders findings.
type Severity int

// The severities. Info is for what a healthy group may also do.
const (
	Info Severity = iota
	Warning
	Critical
)

// Finding is one fault. Its lists are never changed once it is made.
type Finding struct {
	// ID stays the same while the finding sharpens.
	ID       int
	Kind     Kind
	Cause    Cause
	Severity Severity
	Suspects []Member
	Affected []TopicPartition

	Title, Evidence, Advice string

	// Raised is when it was first told, and Onset when its symptom was first seen.
	Raised, Onset time.Duration

	// seats are the members that it is about, whether suspects or not.
	seats []int
	// step counts the turns in its story that change neither cause nor subjects.
	step int
	// pending means that the turn is not to be told yet.
	pending bool
}

// aboutFlow reports whether the kind is one of the faces of work having stopped.
// One fault shows several of them in turn.
func (k Kind) aboutFlow() bool {
	return k == Storm || k == StuckRebalance || k == NoOwner || k == Stalled
}

// continues reports whether f is a later look at the fault that old told of.
func (f *Finding) continues(old *Finding) bool {
	if !f.Kind.aboutFlow() || !old.Kind.aboutFlow() {
		return f.Kind == old.Kind
	}
	if f.Kind == old.Kind && f.Cause == old.Cause && f.Cause != "" || old.Cause == memberNotRejoining && f.Cause == memberSilent {
		return true
	}
	if f.Kind == Storm && old.Kind == NoOwner && old.Cause != abandonedTopic || f.Cause == stuckMessage && slices.Contains(old.seats, anySeat) {
		return true
	}
	if slices.ContainsFunc(f.seats, func(seat int) bool { return slices.Contains(old.seats, seat) }) {
		return true
	}
	affected := make(map[TopicPartition]bool, len(old.Affected))
	for _, tp := range old.Affected {
		affected[tp] = true
	}
	return slices.ContainsFunc(f.Affected, func(tp TopicPartition) bool { return affected[tp] })
}

// sharpens reports whether f is worth telling again.
func (f *Finding) sharpens(old *Finding) bool {
	sameProcess := func(a, b Member) bool { return a.Label == b.Label }
	return f.Kind != old.Kind || f.Cause != old.Cause || f.Severity != old.Severity || f.step != old.step ||
		!slices.EqualFunc(f.Suspects, old.Suspects, sameProcess) || !slices.Equal(f.Affected, old.Affected)
}

// renew replaces the findings, carrying each fault's id over.
func (j *Judge) renew(found []Finding, out *Outcome) {
	before := slices.Clone(j.findings)
	for i := range found {
		f := &found[i]
		at := slices.IndexFunc(before, func(old Finding) bool { return f.continues(&old) })
		if at < 0 {
			j.lastID++
			f.ID, f.Raised = j.lastID, j.now
			out.Raised = append(out.Raised, *f)
			continue
		}
		old := before[at]
		before = slices.Delete(before, at, at+1)
		f.ID, f.Raised, f.Onset = old.ID, old.Raised, min(f.Onset, old.Onset)
		if f.Cause == old.Cause {
			f.Severity = max(f.Severity, old.Severity) // a threshold must not make it flicker
		}
		if f.pending {
			f.step = old.step
		}
		if f.sharpens(&old) {
			out.Raised = append(out.Raised, *f)
		} else if f.pending && f.Title != old.Title {
			f.Title, f.Evidence, f.Advice = old.Title, old.Evidence, old.Advice // nor is it to be shown
		}
	}
	out.Cleared = before
	slices.SortFunc(found, func(a, b Finding) int { return cmp.Or(int(b.Severity-a.Severity), a.ID-b.ID) })
	j.findings = found
}

// Findings lists the findings that hold now, the most serious first.
func (j *Judge) Findings() []Finding { return j.findings }
