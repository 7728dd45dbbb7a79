package group

import "partiscope/kafka/input"

// Listing is one group in the list of a cluster's groups.
type Listing struct {
	Name string
	// State is empty when the broker is too old to list it.
	State string
	// Protocol is empty for share and streams groups, which speak their own.
	Protocol     input.Protocol
	ProtocolType string
	// Type is the broker's group type: classic, consumer, share or streams.
	Type     string
	Assignor string
	// Members means nothing unless MembersKnown is set.
	Members      int
	MembersKnown bool
	Lag          Total
	// Problem says why the members or the lag could not be read.
	Problem string
}

// ProblemLoading is the one Problem of a Listing that should pass by itself.
const ProblemLoading = "its coordinator is loading or moving"
