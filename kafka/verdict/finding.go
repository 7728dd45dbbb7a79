package verdict

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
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
	MemberSilent        Cause = "member_silent"
	StuckMessage        Cause = "stuck_message"
	SlowMember          Cause = "slow_member"
	HotPartition        Cause = "hot_partition"
	TooFewMembers       Cause = "too_few_members"
	TooFewPartitions    Cause = "too_few_partitions"
	AbandonedTopic      Cause = "abandoned_topic"
	NoMembers           Cause = "no_members"
	OpenTransaction     Cause = "open_transaction"
	MemberNotRejoining  Cause = "member_not_rejoining"
	LeaderNotSyncing    Cause = "leader_not_syncing"
	DuplicateInstanceID Cause = "duplicate_instance_id"
	DoubleAssignment    Cause = "double_assignment"
	NotSubscribed       Cause = "not_subscribed"
	RetentionOvertaking Cause = "retention_overtaking"
	CrashLoop           Cause = "crash_loop"
	SlowerProcessing    Cause = "slower_processing"
	CoordinatorOutage   Cause = "coordinator_outage"
)

// Severity says how much a finding matters. A graver one is greater, and zero is none.
type Severity int

// The severities. Info is for what a healthy group may also do.
const (
	Info Severity = iota + 1
	Warning
	Critical
)

// String is the severity as in JSON.
func (s Severity) String() string { return [...]string{"", "info", "warning", "critical"}[s] }

// MarshalText implements encoding.TextMarshaler.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Finding is one fault. Its lists are never changed once it is made.
type Finding struct {
	// ID stays the same while the finding sharpens.
	ID       int
	Kind     Kind
	Cause    Cause
	Severity Severity
	Suspects []Member
	Affected []input.TopicPartition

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
	if f.Kind == old.Kind && f.Cause == old.Cause && f.Cause != "" || old.Cause == MemberNotRejoining && f.Cause == MemberSilent {
		return true
	}
	if f.Kind == Storm && old.Kind == NoOwner && old.Cause != AbandonedTopic || f.Cause == StuckMessage && slices.Contains(old.seats, anySeat) {
		return true
	}
	if slices.ContainsFunc(f.seats, func(seat int) bool { return slices.Contains(old.seats, seat) }) {
		return true
	}
	affected := make(map[input.TopicPartition]bool, len(old.Affected))
	for _, tp := range old.Affected {
		affected[tp] = true
	}
	return slices.ContainsFunc(f.Affected, func(tp input.TopicPartition) bool { return affected[tp] })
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
		f.Severity = cmp.Or(f.Severity, Info) // a rule need not name the mildest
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
