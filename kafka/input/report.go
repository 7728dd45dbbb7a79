package input

import "time"

// Report is what an in-process member says of itself.
type Report struct {
	Group      string
	Member     string
	Kind       ReportKind
	Partitions Partitions
	// MemberID and Generation come with ReportAssigned.
	MemberID   string
	Generation int32
	// InstanceID and Session come with ReportStarted. Session is zero when
	// the broker would not tell it.
	InstanceID string
	Session    time.Duration
	// Mode and the rest of its Timing come with ReportStarted too.
	Mode           Mode
	PollInterval   time.Duration
	Heartbeat      time.Duration
	CommitInterval time.Duration
	// Offset is that of the message, on the one partition listed, that a report is about.
	Offset int64
	// Error comes with ReportFailed, ReportCommitRefused and ReportAckRefused.
	Error string
	// RecordLock comes with a share consumer's ReportStarted. ReportRedelivered is
	// about that many Records from Offset on, each with that DeliveryCount.
	RecordLock    time.Duration
	Records       int64
	DeliveryCount int32
}

// ReportKind names a callback or a step in a member's life.
type ReportKind string

// What a member can report. Revoking and Revoked are the start and the end of its revoke callback.
// Assigned lists only partitions that are new to it. Present replaces Assigned in a prologue, and
// starts no rebalance.
const (
	ReportStarted    ReportKind = "started"
	ReportAssigned   ReportKind = "assigned"
	ReportPresent    ReportKind = "present"
	ReportRevoking   ReportKind = "revoking"
	ReportRevoked    ReportKind = "revoked"
	ReportLost       ReportKind = "lost"
	ReportStopping   ReportKind = "stopping"
	ReportRestarting ReportKind = "restarting"
	ReportStopped    ReportKind = "stopped"
	ReportKilled     ReportKind = "killed"
	ReportFailed     ReportKind = "failed"
	ReportFrozen     ReportKind = "frozen"
	ReportThawed     ReportKind = "thawed"
	ReportSlowed     ReportKind = "slowed"
	ReportSpedUp     ReportKind = "sped_up"
)

// What a member can report of polling and committing.
const (
	ReportStuck          ReportKind = "stuck"       // on a poison message
	ReportOverrunning    ReportKind = "overrunning" // on a message that takes longer than the poll interval
	ReportReleased       ReportKind = "released"    // it is no longer stuck or overrunning
	ReportExpired        ReportKind = "expired"     // its poll interval has passed
	ReportCommitRefused  ReportKind = "commit_refused"
	ReportCommitAccepted ReportKind = "commit_accepted"
	ReportRejoining      ReportKind = "rejoining" // it polls again, after that late commit
	ReportSkipped        ReportKind = "skipped"   // it committed a message, and will never process it
	ReportDropped        ReportKind = "dropped"   // the same, but the commit was not answered
	ReportSkippedPoison  ReportKind = "skipped_poison"
)

// What a share consumer can report of its records.
const (
	ReportRedelivered ReportKind = "redelivered"
	ReportAckRefused  ReportKind = "ack_refused" // the record's lock had run out
)
