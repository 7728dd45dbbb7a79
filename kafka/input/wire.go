package input

import "time"

// API names a request of the group protocol, as Kafka's protocol guide does.
type API string

// The requests that are read off the wire.
const (
	FindCoordinator        API = "FindCoordinator"
	JoinGroup              API = "JoinGroup"
	SyncGroup              API = "SyncGroup"
	Heartbeat              API = "Heartbeat"
	LeaveGroup             API = "LeaveGroup"
	OffsetCommit           API = "OffsetCommit"
	ConsumerGroupHeartbeat API = "ConsumerGroupHeartbeat"
)

// Direction says which way a message went.
type Direction string

// A request goes from a member to the broker, and a response comes back.
const (
	Request  Direction = "request"
	Response Direction = "response"
)

// The epochs with which a KIP-848 member joins and leaves. See also EpochAway.
const (
	EpochJoin  = 0
	EpochLeave = -1
)

// Wire is one request or response between a member and its coordinator.
type Wire struct {
	Group string
	// Client numbers one run of an in-process member, or one outside consumer.
	Client int
	// Member is the name of an in-process member, and empty for an outside one.
	Member     string
	ClientID   string
	MemberID   string
	InstanceID string

	API       API
	Direction Direction
	// Age is how long before the input's At the message passed. Some are fed late: a heartbeat, for
	// example, is known to matter only once it is answered.
	Age time.Duration
	// Past marks a message in a prologue, which restores a client's state and is not shown.
	Past bool

	// Error is Kafka's name for the error in a response.
	Error string
	// Reason is the client's in a request (KIP-800), and the broker's error
	// message in a response.
	Reason string
	// Generation is the classic generation, or the KIP-848 member epoch.
	Generation int32
	// Leader is the member id that a JoinGroup response names.
	Leader string
	// Members are those that the leader is told of in its JoinGroup response, and
	// those that it assigns to in its SyncGroup request.
	Members []WireMember
	// Assignors are those on offer in a request, and the choice in a response.
	Assignors []string
	Topics    []string
	// Partitions are what the member owns in a request, and is assigned in a
	// response. HasPartitions tells an empty list from none.
	Partitions    Partitions
	HasPartitions bool
	// Offsets are those of an OffsetCommit request.
	Offsets []Position
	// Coordinator is the address in a FindCoordinator response.
	Coordinator string

	// A client declares its timeouts as it joins. A KIP-848 coordinator sets the
	// interval in its responses, and keeps the session timeout to itself.
	SessionTimeout    time.Duration
	RebalanceTimeout  time.Duration
	HeartbeatInterval time.Duration
}

// WireMember is one member in a list that the leader gets or sends.
type WireMember struct {
	ID       string
	Assigned Partitions
}

// Beats counts each client's heartbeats and commits since the last Beats, including any that were
// also fed as a Wire.
type Beats struct {
	Group   string
	Clients []Beat
}

// Beat is one client's part of Beats.
type Beat struct {
	Client     int
	Heartbeats int64
	Commits    int64
	// Age is how long before the input's At the last heartbeat was answered.
	Age time.Duration
}
