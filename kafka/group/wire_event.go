package group

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// EventWire is a request or a response. It is given only if State.TellsWire is set.
const EventWire EventType = "wire"

// WireLine is the part of an Event that tells of a request or a response.
type WireLine struct {
	API        input.API       `json:"api"`
	Direction  input.Direction `json:"direction"`
	Error      string          `json:"error,omitempty"`
	Generation int32           `json:"generation,omitempty"`
	Epoch      *int32          `json:"epoch,omitempty"`
	Leader     string          `json:"leader,omitempty"`
	// MemberID is given for outside clients, which have no label at first.
	MemberID    string                      `json:"member_id,omitempty"`
	Joined      []string                    `json:"joined,omitempty"`
	Assignors   []string                    `json:"assignors,omitempty"`
	Owned       input.Partitions            `json:"owned,omitzero"`
	Assigned    input.Partitions            `json:"assigned,omitzero"`
	Assignments map[string]input.Partitions `json:"assignments,omitempty"`
	// Commits has an offset for each partition, as Kafka's logs name it.
	Commits           map[string]int64 `json:"commits,omitempty"`
	Coordinator       string           `json:"coordinator,omitempty"`
	SessionTimeout    text.Seconds     `json:"session_timeout_s,omitempty"`
	RebalanceTimeout  text.Seconds     `json:"rebalance_timeout_s,omitempty"`
	HeartbeatInterval text.Seconds     `json:"heartbeat_interval_s,omitempty"`

	sender string // for people, if the Event has no Member
}

// emitWire hands an event on without keeping it, so that asking for the wire
// changes nothing else.
func (g *Group) emitWire(p *peer, msg *input.Wire) {
	line := &WireLine{
		API: msg.API, Direction: msg.Direction, Error: msg.Error, Coordinator: msg.Coordinator,
		SessionTimeout: text.Seconds(msg.SessionTimeout), RebalanceTimeout: text.Seconds(msg.RebalanceTimeout), HeartbeatInterval: text.Seconds(msg.HeartbeatInterval),
	}
	e := Event{
		At: text.Seconds(g.now()), Type: EventWire, Group: g.Name, ClientID: p.clientID, InstanceID: p.instanceID,
		Reason: msg.Reason, Topics: msg.Topics, Wire: line, nameGroup: len(g.state.Groups) > 1, nameTopic: len(g.Topics) > 1,
	}
	if p.member != nil {
		e.Member = p.member.Label
	} else {
		line.sender = p.label()
	}
	if !p.local {
		line.MemberID = p.id
	}
	if msg.Error == "" && (msg.API == input.ConsumerGroupHeartbeat || p.protocol == input.Consumer && msg.API == input.OffsetCommit && msg.Direction == input.Request) {
		line.Epoch = new(msg.Generation)
	} else {
		line.Generation = msg.Generation
	}
	if msg.Leader != "" {
		line.Leader = g.labelOfID(msg.Leader)
	}
	partitions := &line.Owned
	if msg.Direction == input.Response {
		partitions, e.Assignor = &line.Assigned, strings.Join(msg.Assignors, ", ")
	} else {
		line.Assignors = msg.Assignors
	}
	if msg.HasPartitions {
		*partitions = orEmpty(msg.Partitions)
	}
	for _, m := range msg.Members {
		label := g.labelOfID(m.ID)
		if msg.Direction == input.Response {
			line.Joined = append(line.Joined, label)
			continue
		}
		if line.Assignments == nil {
			line.Assignments = map[string]input.Partitions{}
		}
		if _, taken := line.Assignments[label]; taken {
			label = m.ID
		}
		line.Assignments[label] = orEmpty(m.Assigned)
	}
	slices.SortFunc(line.Joined, compareLabels)
	if len(msg.Offsets) > 0 {
		line.Commits = map[string]int64{}
		for _, at := range msg.Offsets {
			line.Commits[at.Name()] = at.Offset
		}
	}
	g.state.fresh = append(g.state.fresh, e)
}

func orEmpty(p input.Partitions) input.Partitions {
	if p == nil {
		return input.Partitions{}
	}
	return p
}

// compareLabels puts Z before AA.
func compareLabels(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// longestList is how many members or offsets a plain line spells out.
const longestList = 8

func (e Event) wireWords() string {
	line := e.Wire
	var parts []string
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(line.Error != "", "%s", line.Error)
	add(line.Coordinator != "", "%s", line.Coordinator)
	add(line.Generation != 0, "generation %d", line.Generation)
	if line.Epoch != nil {
		add(true, "epoch %d", *line.Epoch)
	}
	add(line.Leader != "", "leader %s", line.Leader)
	add(e.Assignor != "", "assignor %s", e.Assignor)
	add(len(line.Joined) > 0, "members %s", listOrCount(line.Joined, "member"))
	add(len(e.Topics) > 0, "topics %s", listOrCount(e.Topics, "topic"))
	add(len(line.Assignors) > 0, "offers %s", strings.Join(line.Assignors, " "))
	add(line.Owned != nil, "owns %s", listPartitions(line.Owned, e.nameTopic))
	add(line.Assigned != nil, "assigned %s", listPartitions(line.Assigned, e.nameTopic))
	var shares, commits []string
	for _, label := range slices.SortedFunc(maps.Keys(line.Assignments), compareLabels) {
		shares = append(shares, label+" "+listPartitions(line.Assignments[label], e.nameTopic))
	}
	add(len(shares) > 0, "assigns %s", listOrCount(shares, "member"))
	for _, partition := range slices.SortedFunc(maps.Keys(line.Commits), compareLabels) {
		commits = append(commits, fmt.Sprintf("%s@%d", partition, line.Commits[partition]))
	}
	add(len(commits) > 0, "commits %s", listOrCount(commits, "offset"))
	add(line.SessionTimeout != 0, "session timeout %s", line.SessionTimeout)
	add(line.RebalanceTimeout != 0, "rebalance timeout %s", line.RebalanceTimeout)
	add(line.HeartbeatInterval != 0, "heartbeat interval %s", line.HeartbeatInterval)
	add(e.Reason != "", `"%s"`, e.Reason)

	arrow := "->"
	if line.Direction == input.Response {
		arrow = "<-"
	}
	text := strings.TrimPrefix(line.sender+" "+arrow+" "+string(line.API), " ")
	if len(parts) > 0 {
		text += ": " + strings.Join(parts, ", ")
	}
	return text
}

func listOrCount(items []string, noun string) string {
	if len(items) > longestList {
		return "(" + text.Count(len(items), noun) + ")"
	}
	return strings.Join(items, " ")
}

// listPartitions writes "[0, 1]", or "orders [0, 1] refunds [2]".
func listPartitions(p input.Partitions, nameTopic bool) string {
	var parts []string
	for _, topic := range p.Topics() {
		if nameTopic || len(p) > 1 {
			parts = append(parts, topic)
		}
		parts = append(parts, text.PartitionList(slices.Sorted(slices.Values(p[topic]))))
	}
	if len(parts) == 0 {
		return "[]"
	}
	return strings.Join(parts, " ")
}
