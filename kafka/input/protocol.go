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

// HandsOver reports whether the broker moves each partition from its one owner to a target.
func (p Protocol) HandsOver() bool { return p == Consumer || p == StreamsProtocol }

// The group types that are not a Protocol. A Poll of such a group has its type
// as ProtocolType.
const (
	TypeShare   = "share"
	TypeStreams = "streams"
)
