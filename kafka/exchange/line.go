package exchange

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// Line is a request or a response as --wire prints it. Its JSON form is a public interface.
type Line struct {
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

	// The event that holds the Line writes these. Member is empty for a client that no poll
	// has listed yet, and Assignor is the choice in a response.
	Member     string `json:"-"`
	ClientID   string `json:"-"`
	InstanceID string `json:"-"`
	Assignor   string `json:"-"`

	unlistedSender string
	msg            *input.Wire
}

// Line describes a message that Apply has just taken. It is nil if there was no room for its client.
func (t *Tracker) Line(msg *input.Wire) *Line {
	c := t.byNumber[msg.Client]
	if c == nil {
		return nil
	}
	line := &Line{
		ClientID: c.clientID, InstanceID: c.instanceID, msg: msg,
		API: msg.API, Direction: msg.Direction, Error: msg.Error, Coordinator: msg.Coordinator,
		SessionTimeout: text.Seconds(msg.SessionTimeout), RebalanceTimeout: text.Seconds(msg.RebalanceTimeout), HeartbeatInterval: text.Seconds(msg.HeartbeatInterval),
	}
	if c.member != nil {
		line.Member = c.member.Facts().Label
	} else {
		line.unlistedSender = c.label()
	}
	if !c.local {
		line.MemberID = c.id
	}
	if msg.Error == "" && (msg.API == input.ConsumerGroupHeartbeat || c.protocol == input.Consumer && msg.API == input.OffsetCommit && msg.Direction == input.Request) {
		line.Epoch = new(msg.Generation)
	} else {
		line.Generation = msg.Generation
	}
	if msg.Leader != "" {
		line.Leader = t.labelOfID(msg.Leader)
	}
	partitions := &line.Owned
	if msg.Direction == input.Response {
		partitions, line.Assignor = &line.Assigned, strings.Join(msg.Assignors, ", ")
	} else {
		line.Assignors = msg.Assignors
	}
	if msg.HasPartitions {
		*partitions = orEmpty(msg.Partitions)
	}
	for _, m := range msg.Members {
		label := t.labelOfID(m.ID)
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
	slices.SortFunc(line.Joined, text.CompareLabels)
	if len(msg.Offsets) > 0 {
		line.Commits = map[string]int64{}
		for _, at := range msg.Offsets {
			line.Commits[at.Name()] = at.Offset
		}
	}
	return line
}

func orEmpty(p input.Partitions) input.Partitions {
	if p == nil {
		return input.Partitions{}
	}
	return p
}

// longestList is how many members or offsets a plain line spells out.
const longestList = 8

// Words tells the message to people. With nameTopic, partitions come with their topic.
func (line *Line) Words(nameTopic bool) string {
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
	add(line.Assignor != "", "assignor %s", line.Assignor)
	add(len(line.Joined) > 0, "members %s", listOrCount(line.Joined, "member"))
	add(len(line.msg.Topics) > 0, "topics %s", listOrCount(line.msg.Topics, "topic"))
	add(len(line.Assignors) > 0, "offers %s", strings.Join(line.Assignors, " "))
	add(line.Owned != nil, "owns %s", listPartitions(line.Owned, nameTopic))
	add(line.Assigned != nil, "assigned %s", listPartitions(line.Assigned, nameTopic))
	var shares, commits []string
	for _, label := range slices.SortedFunc(maps.Keys(line.Assignments), text.CompareLabels) {
		shares = append(shares, label+" "+listPartitions(line.Assignments[label], nameTopic))
	}
	add(len(shares) > 0, "assigns %s", listOrCount(shares, "member"))
	for _, partition := range slices.SortedFunc(maps.Keys(line.Commits), text.CompareLabels) {
		commits = append(commits, fmt.Sprintf("%s@%d", partition, line.Commits[partition]))
	}
	add(len(commits) > 0, "commits %s", listOrCount(commits, "offset"))
	add(line.SessionTimeout != 0, "session timeout %s", line.SessionTimeout)
	add(line.RebalanceTimeout != 0, "rebalance timeout %s", line.RebalanceTimeout)
	add(line.HeartbeatInterval != 0, "heartbeat interval %s", line.HeartbeatInterval)
	add(line.msg.Reason != "", `"%s"`, line.msg.Reason)

	arrow := "->"
	if line.Direction == input.Response {
		arrow = "<-"
	}
	words := strings.TrimPrefix(line.unlistedSender+" "+arrow+" "+string(line.API), " ")
	if len(parts) > 0 {
		words += ": " + strings.Join(parts, ", ")
	}
	return words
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
