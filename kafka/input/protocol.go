package input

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

// HandsOver reports whether the coordinator moves a partition by revoking it from one owner and
// then assigning it to a target, as under KIP-848 and KIP-1071.
func (p Protocol) HandsOver() bool { return p == Consumer || p == StreamsProtocol }

// The group types that are not a Protocol. A Poll of such a group has its type
// as ProtocolType.
const (
	TypeShare   = "share"
	TypeStreams = "streams"
)

// eagerAssignors tells of each known classic assignor whether it is eager.
// RoundRobinAssigner is KafkaJS's, rack-affinity kafka-go's, and stream that of Streams.
var eagerAssignors = map[string]bool{
	"range": true, "roundrobin": true, "sticky": true, "RoundRobinAssigner": true, "rack-affinity": true,
	"cooperative-sticky": false, "stream": false,
}

// Eager reports whether members are known to give up everything at every
// rebalance. Nothing is assumed of a custom assignor.
func Eager(protocol Protocol, assignor string) bool {
	return protocol == Classic && eagerAssignors[assignor]
}

// KnownAssignor reports whether it is known what members give up in a rebalance.
func KnownAssignor(protocol Protocol, assignor string) bool {
	_, known := eagerAssignors[assignor]
	return known || protocol != Classic
}

// Consumes reports whether groups of a protocol type have partition assignments that can be read.
// Those of Kafka Connect and Schema Registry do not.
func Consumes(protocolType string) bool { return protocolType == "" || protocolType == "consumer" }
