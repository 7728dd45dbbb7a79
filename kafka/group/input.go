// Package group is a consumer group as plain data. Inputs say what members
// reported and what the broker replied; State.Apply reduces them to a State and
// to events. It has no clock and does no I/O, so the same inputs always give the
// same result.
package group

import (
	"maps"
	"slices"
	"time"
)

// Sink takes inputs in the order they happened. Feed never blocks.
type Sink interface {
	// Now is the time since the run began, on the clock that stamps inputs.
	Now() time.Duration
	Feed(Input)
}

// Input is one thing that became known. Exactly one of its pointers is set.
type Input struct {
	At      time.Duration
	Setup   *Setup
	Report  *Report
	Traffic *Traffic
	Notice  *Notice
	Poll    *Poll
	Offsets *Offsets
	Trouble *Trouble
	Reading *Reading
	Deleted *Deleted
	Cue     *Cue
	Wire    *Wire
	Beats   *Beats
	Reset   *Reset
	Scope   *Scope
	Roster  *Roster
	Sweep   *Sweep
}

// Setup describes the run and one of its groups. It is sent whole whenever a part
// of it changes, and before any other input about that group.
type Setup struct {
	Broker   string
	Embedded bool
	Group    string
	// Replaces names the group whose history Group carries on, after a change
	// of mode.
	Replaces string
	// Topics are those that the group's members read unless told otherwise.
	Topics []string
	Mode   Mode
	// NextMode is set while the members are stopping for a change of mode.
	NextMode   Mode
	Assignor   string
	Static     bool
	Rate       int
	RevokeTime time.Duration
	// Compare means that every action is done to all the groups alike.
	Compare bool
	// Zeroed counts the times that a comparison's score was set to zero.
	Zeroed int
	// CommitFirst means that members commit each message before they process it.
	CommitFirst bool
	// Keys is how many keys the producer uses, and HotPercent the first one's share
	// of the messages, or zero if they are all alike.
	Keys, HotPercent int
	// Roll is the rolling restart under way. Mode and Assignor are then those that
	// members come back with in this bounce.
	Roll Roll

	// Began is the wall-clock time of the run's start, and the intervals are
	// those of the polls. They are set when watching, and OffsetsInterval
	// also in a playground so large that its offsets are read less often.
	Began           time.Time
	Interval        time.Duration
	OffsetsInterval time.Duration
}

// Watching reports whether the group is run by others, and only observed.
func (s Setup) Watching() bool { return s.Mode == "" }

// Mode is how the playground's members take part in rebalances.
type Mode string

// The modes, spelled as on the command line.
const (
	ModeEager       Mode = "eager"
	ModeCooperative Mode = "cooperative"
	ModeConsumer    Mode = "consumer"
	ModeStatic      Mode = "static"
	ModeShare       Mode = "share"
)

// Protocol is the group protocol that members in this mode speak.
func (m Mode) Protocol() Protocol {
	switch m {
	case ModeConsumer, ModeStatic:
		return Consumer
	case ModeShare:
		return ShareProtocol
	}
	return Classic
}

// Protocol is a group protocol, spelled as Kafka's group.protocol.
type Protocol string

// The group protocols. Consumer is KIP-848.
const (
	Classic  Protocol = "classic"
	Consumer Protocol = "consumer"
)

// The protocols of share groups (KIP-932) and streams groups (KIP-1071). A Group has
// them. A Poll, a Listing and a Description have them as their type, and no Protocol.
const (
	ShareProtocol   Protocol = TypeShare
	StreamsProtocol Protocol = TypeStreams
)

// HasEpochs reports whether the broker assigns, and members follow it epoch by epoch.
func (p Protocol) HasEpochs() bool {
	return p == Consumer || p == ShareProtocol || p == StreamsProtocol
}

// HandsOver reports whether the broker moves each partition from its one owner to a target.
func (p Protocol) HandsOver() bool { return p == Consumer || p == StreamsProtocol }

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

// What a member can report. Revoking and Revoked are the start and the end of
// its revoke callback; Assigned lists only partitions that are new to it.
// Present is Assigned in a Prologue, where it is no news and no rebalance.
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
	ReportReleased       ReportKind = "released"    // from either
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

// Traffic is a batch of what the producer and the members did with messages.
type Traffic struct {
	Produced  int
	Sent      []Message // typed by the user, and acknowledged
	Processed []Message
}

// Message is one record. Member is set once it is processed, and Group too
// unless that was by a reader.
type Message struct {
	TP
	Offset int64
	Key    string
	Value  string
	Typed  bool
	Group  string
	Member string
	// Poison hangs the member that gets it.
	Poison bool
	// KeyNumber stands for its topic and key, which recordings leave out, and Sequence
	// is its place among that key's messages, from 1. Both are zero if unknown.
	KeyNumber int32
	Sequence  int64
	// DeliveryCount is how often a share group has had it handed out, this time
	// included. It is zero anywhere else.
	DeliveryCount int32
}

// Notice is a line for the user, such as why a key did nothing.
type Notice struct {
	Text string
}

// Poll is the broker's description of a group.
type Poll struct {
	Group string
	// Asked is when the request left. The reply says nothing of what members
	// reported after that.
	Asked        time.Duration
	State        string
	Protocol     Protocol
	ProtocolType string
	Assignor     string
	// Epoch and AssignmentEpoch exist in all but classic groups.
	Epoch           int32
	AssignmentEpoch int32
	Members         []PolledMember
	// Topology is that of a streams group.
	Topology *Topology
}

// Speaks is the group's protocol, whatever its type. It is empty for a share or streams
// group in a recording from before their assignments were read, which has no epochs.
func (p *Poll) Speaks() Protocol {
	if other := Protocol(p.ProtocolType); p.Protocol == "" && (other == ShareProtocol || other == StreamsProtocol) && (p.Epoch > 0 || len(p.Members) == 0) {
		return other
	}
	return p.Protocol
}

// Same reports whether two replies say the same, whenever they were asked.
func (p *Poll) Same(other *Poll) bool {
	return p.Group == other.Group && p.State == other.State && p.Protocol == other.Protocol && p.ProtocolType == other.ProtocolType &&
		p.Assignor == other.Assignor && p.Epoch == other.Epoch && p.AssignmentEpoch == other.AssignmentEpoch && p.Topology.same(other.Topology) &&
		(p.SharesMembers(other) || slices.EqualFunc(p.Members, other.Members, PolledMember.Same))
}

// Group states that the reducer tells apart, spelled as the broker does.
const (
	StateStable    = "Stable"
	StateEmpty     = "Empty"
	StateDead      = "Dead"
	StatePreparing = "PreparingRebalance"
	// StateNotReady is a streams group that lacks a topic, for however long.
	StateNotReady = "NotReady"
)

// EpochAway is the epoch of a static KIP-848 member that left and may return.
const EpochAway = -2

// PolledMember is one member in a Poll.
type PolledMember struct {
	ID         string
	ClientID   string
	InstanceID string
	Host       string
	Topics     []string
	Assigned   Partitions
	// Target exists under KIP-848 and in a streams group, and Epoch in a share group too.
	Target Partitions
	Epoch  int32
	// Protocol is what a member of a KIP-848 group speaks, if the broker says.
	// It is Classic for those that are not upgraded yet.
	Protocol Protocol
	// Pattern is the regex that the member subscribes to under KIP-848. A classic
	// member resolves its own, and lists the matches in Topics.
	Pattern string
	// Thread is set in a streams group. Assigned and Target are then the partitions of
	// its active tasks.
	Thread *Thread
}

// Same reports whether every field is the same.
func (m PolledMember) Same(other PolledMember) bool {
	return m.ID == other.ID && m.ClientID == other.ClientID && m.InstanceID == other.InstanceID && m.Host == other.Host &&
		m.Epoch == other.Epoch && m.Protocol == other.Protocol && m.Pattern == other.Pattern && slices.Equal(m.Topics, other.Topics) &&
		maps.EqualFunc(m.Assigned, other.Assigned, slices.Equal) && maps.EqualFunc(m.Target, other.Target, slices.Equal) &&
		m.Thread.same(other.Thread)
}

// Offsets lists every partition that concerns a group, with its offsets. With no
// group it lists the logs of all the playground's topics.
type Offsets struct {
	Group      string
	Partitions []PartitionOffsets
	// Asked is when the reading began: commits and ends were read between it and
	// the input's At. It is zero in older recordings.
	Asked time.Duration
	// Stable lists, in order, the partitions on which an open transaction holds
	// read_committed consumers back, each with its last stable offset. It is
	// filled only when watching, and can be about 5 s old.
	Stable []Position
}

// PartitionOffsets is where a group and the log stand on one partition.
type PartitionOffsets struct {
	TP
	Committed Offset
	Start     Offset
	End       Offset
	// Problem says why End, or a share group's start offset, is not known.
	Problem string
	Share   ShareOffsets
}

// ShareOffsets is what else the broker says of a share group's partition.
type ShareOffsets struct {
	// Listed means that the group has state there. Committed is then its start offset,
	// below which every record is done with.
	Listed bool
	// Lag leaves out the records beyond the start offset that are done with too. Brokers
	// give it from Kafka 4.2 on.
	Lag Offset
}

// Trouble says that polling a group failed. The next good reply of the same
// kind ends it.
type Trouble struct {
	Group string
	Text  string
	// Offsets is set when it was the offsets that could not be read.
	Offsets bool
}

// Position is an offset on a partition.
type Position struct {
	TP
	Offset int64
}

// Reading is what a reader, which belongs to no group, says of itself: that it
// reads on from these positions or, with none, that it has stopped.
type Reading struct {
	Reader    string
	Positions []Position
}

// Deleted is the broker's answer to deleting records: the new log starts.
type Deleted struct {
	Starts []Position
}
