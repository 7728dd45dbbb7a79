package group

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// EventType is the "type" of a line of JSON output.
type EventType string

// The event types. docs/output.md describes each, with its fields.
const (
	EventSetup      EventType = "setup"
	EventPresent    EventType = "present"
	EventAssigned   EventType = "assigned"
	EventRevoked    EventType = "revoked"
	EventLost       EventType = "lost"
	EventJoined     EventType = "joined"
	EventLeft       EventType = "left"
	EventAway       EventType = "away"
	EventReturned   EventType = "returned"
	EventKilled     EventType = "killed"
	EventFailed     EventType = "failed"
	EventFrozen     EventType = "frozen"
	EventThawed     EventType = "thawed"
	EventSlowed     EventType = "slowed"
	EventSpedUp     EventType = "sped_up"
	EventState      EventType = "state"
	EventRebalance  EventType = "rebalance"
	EventDuplicated EventType = "duplicated"
	EventSent       EventType = "sent"
	EventReceived   EventType = "received"
	EventRate       EventType = "rate"
	EventFinding    EventType = "finding"
	EventCleared    EventType = "cleared"
	EventNotice     EventType = "notice"
	EventTrouble    EventType = "trouble"
	EventRecovered  EventType = "recovered"
	EventReading    EventType = "reading"
	EventClosed     EventType = "closed"
	EventDeleted    EventType = "deleted"
	EventSay        EventType = "say"
	EventAsk        EventType = "ask"
	EventAnswer     EventType = "answer"
	EventExpect     EventType = "expect"
	EventDone       EventType = "done"
	EventScore      EventType = "score"
)

// Source says how a change became known.
type Source string

// The sources of knowledge.
const (
	Reported Source = "reported" // by the member's own callback
	Inferred Source = "inferred" // from polls
)

// Seconds is a duration that is written as seconds, to the millisecond.
type Seconds time.Duration

// Duration is s as a time.Duration.
func (s Seconds) Duration() time.Duration { return time.Duration(s) }

// MarshalJSON implements json.Marshaler.
func (s Seconds) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(time.Duration(s).Milliseconds())/1000, 'f', -1, 64), nil
}

// String writes the duration for people: "4 ms", "0.6 s", "2 min 5 s".
func (s Seconds) String() string {
	switch d := time.Duration(s); {
	case d <= 0:
		return "0 s"
	case d < 95*time.Millisecond:
		return fmt.Sprintf("%d ms", max(1, d.Milliseconds()))
	case d < 100*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	}
}

// Event is one change, told once. Its JSON form is a public interface.
type Event struct {
	At         Seconds   `json:"t"`
	Type       EventType `json:"type"`
	Group      string    `json:"group,omitempty"`
	Member     string    `json:"member,omitempty"`
	Reader     string    `json:"reader,omitempty"`
	ClientID   string    `json:"client_id,omitempty"`
	InstanceID string    `json:"instance_id,omitempty"`
	Topic      string    `json:"topic,omitempty"`
	Partitions []int32   `json:"partitions,omitempty"`
	Offsets    []int64   `json:"offsets,omitempty"`
	Topics     []string  `json:"topics,omitempty"`
	State      string    `json:"state,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	Broker     string    `json:"broker,omitempty"`
	Mode       Mode      `json:"mode,omitempty"`
	Assignor   string    `json:"assignor,omitempty"`
	Rate       *int      `json:"rate,omitempty"`
	Text       string    `json:"text,omitempty"`
	Began      time.Time `json:"began,omitzero"`
	Choices    []string  `json:"choices,omitempty"`
	Scores     []Score   `json:"scores,omitempty"`
	*Check
	*Finding
	*Cost
	*Record
	*Repeat
	Source Source `json:"source,omitempty"`

	nameTopic bool // the group reads several topics
	nameGroup bool // the run has several groups
}

// Cost is the part of an Event that sums up a rebalance.
type Cost struct {
	Number     int     `json:"number"`
	Trigger    string  `json:"trigger"`
	Duration   Seconds `json:"duration_s"`
	Revoked    int     `json:"revoked"`
	Lost       int     `json:"lost"`
	Moved      int     `json:"moved"`
	Paused     Seconds `json:"paused_partition_s"`
	Duplicates int64   `json:"duplicates"`
	WaitedFor  string  `json:"waited_for,omitempty"`
	Waited     Seconds `json:"waited_s,omitempty"`
	// Partial means that polls saw only a part of it.
	Partial bool `json:"partial,omitempty"`
	Members int  `json:"members"`
	Idle    int  `json:"idle"`
}

// Record is the part of an Event that tells of a typed message.
type Record struct {
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Key       string `json:"key,omitempty"`
	Value     string `json:"value"`
}

// Repeat is the part of an Event that tells of messages processed again.
type Repeat struct {
	Count int64 `json:"count"`
	First int64 `json:"first_offset"`
	Last  int64 `json:"last_offset"`
}

// Check is the part of an Event that tells how an expectation fared.
type Check struct {
	Met    bool   `json:"met"`
	Wanted string `json:"wanted"`
	Seen   string `json:"seen"`
}

// String tells the event to people, without its time, as printable text.
func (e Event) String() string {
	text := e.words()
	if e.Source == Inferred && len(e.Partitions) > 0 && e.Type != EventPresent {
		text += " (inferred)"
	}
	text = strings.TrimPrefix(e.Member+e.Reader+" "+text, " ")
	if e.nameGroup && e.Group != "" && e.Type != EventSetup {
		text = e.Group + ": " + text
	}
	return Printable(text)
}

func (e Event) words() string {
	switch e.Type {
	case EventSetup:
		if e.Mode == "" {
			return fmt.Sprintf("watching group %s at %s from %s", e.Group, e.Broker, e.Began.Format(time.RFC3339))
		}
		return fmt.Sprintf("group %s reads %s at %s: %s (%s)", e.Group, strings.Join(e.Topics, ", "), e.Broker, e.Mode, e.Assignor)
	case EventFinding:
		return fmt.Sprintf("finding: %s. %s %s", e.Title, e.Evidence, e.Advice)
	case EventCleared:
		return "no longer so: " + e.Title
	case EventPresent:
		if len(e.Partitions) == 0 {
			return "is a member"
		}
		return "owns " + e.Topic + " " + FormatList(e.Partitions)
	case EventAssigned, EventRevoked, EventLost:
		if e.nameTopic {
			return fmt.Sprintf("%-8s %s %s", e.Type, e.Topic, FormatList(e.Partitions))
		}
		return fmt.Sprintf("%-8s %s", e.Type, FormatList(e.Partitions))
	case EventLeft:
		return e.Reason
	case EventAway:
		return "is away; its partitions are kept for it"
	case EventReturned:
		return "returned under the same instance id"
	case EventFailed:
		return "failed: " + e.Text
	case EventSpedUp:
		return "sped up"
	case EventState:
		return "group is " + e.State
	case EventRebalance:
		return e.Cost.words(e.Source == Inferred)
	case EventDuplicated:
		return fmt.Sprintf("processed %s again: partition %d, offsets %d-%d", Count(e.Count, "message"), e.Partitions[0], e.First, e.Last)
	case EventSent, EventReceived:
		return fmt.Sprintf("%s %s: partition %d, offset %d", e.Type, Quote(e.Key, e.Value), e.Partition, e.Offset)
	case EventRate:
		return fmt.Sprintf("producing %d msg/s", *e.Rate)
	case EventReading:
		return fmt.Sprintf("reads %s %s in no group, from %s", e.Topic, FormatList(e.Partitions), formatOffsets(e.Offsets))
	case EventClosed:
		return "stopped reading"
	case EventDeleted:
		return fmt.Sprintf("old records deleted: %s %s now from %s", e.Topic, FormatList(e.Partitions), formatOffsets(e.Offsets))
	case EventSay:
		return "» " + e.Text
	case EventAsk:
		return "? " + e.Text + " (" + strings.Join(e.Choices, " / ") + ")"
	case EventAnswer:
		return "answer: " + e.Text
	case EventExpect:
		if e.Met {
			return "as expected: " + e.Wanted
		}
		return "expected " + e.Wanted + ", but saw " + e.Seen
	case EventDone:
		return "the end of " + e.Text
	case EventNotice, EventTrouble:
		return e.Text
	case EventRecovered:
		return "the broker answers again"
	}
	return string(e.Type)
}

func (c *Cost) words(estimated bool) string {
	about := ""
	if estimated {
		about = "about "
	}
	took := "took " + about + c.Duration.String()
	if c.Partial {
		took = "was seen only in part"
	}
	text := fmt.Sprintf("rebalance #%d (%s) %s: %d revoked", c.Number, c.Trigger, took, c.Revoked)
	if c.Lost > 0 {
		text += fmt.Sprintf(", %d lost", c.Lost)
	}
	text += fmt.Sprintf(", %d moved, %s%.1f partition-s paused", c.Moved, about, time.Duration(c.Paused).Seconds())
	if c.Duplicates > 0 {
		text += ", " + Count(c.Duplicates, "duplicate")
	}
	if c.WaitedFor != "" {
		text += fmt.Sprintf(", waited %s for %s", c.Waited, c.WaitedFor)
	}
	if c.Idle > 0 {
		text += fmt.Sprintf("; %d of %d idle", c.Idle, c.Members)
	}
	return text
}
