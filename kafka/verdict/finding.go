package verdict

import (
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
	Coordinator    Kind = "coordinator"
	LogChanged     Kind = "log_changed"
	CommitsLost    Kind = "commits_lost"
	Shrunk         Kind = "shrunk"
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
	// Affected has each partition's commit, which may be Unknown.
	Affected []input.Position

	Words

	// Raised is when it was first told, and Onset when its symptom began. That is negative if a
	// record's timestamp dates it to before the run.
	Raised, Onset time.Duration
}

// Words are what a finding says.
type Words struct {
	Title, Evidence, Advice string
	// Commands are for the user to run, quoted for a shell.
	Commands []string
}
