package group

import (
	"fmt"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/kafka/verdict"
)

// Finding is one fault in plain words, with what shows it and what to try.
type Finding struct {
	// ID stays the same as more evidence refines the finding, even if its Kind changes.
	ID       int              `json:"id"`
	Kind     verdict.Kind     `json:"finding"`
	Severity verdict.Severity `json:"severity,omitempty"`
	// Cause is empty if none is singled out.
	Cause verdict.Cause `json:"cause,omitempty"`
	*Subjects
	Title    string `json:"title"`
	Evidence string `json:"evidence,omitempty"`
	Advice   string `json:"advice,omitempty"`
	// Commands are for the user to run, quoted for a shell.
	Commands []string `json:"commands,omitempty"`
	// Onset is when its symptom was first seen, and Since when it was raised.
	Onset text.Seconds  `json:"onset_t"`
	Since time.Duration `json:"-"`
}

// Subjects are who and what a finding is about. They are never changed.
type Subjects struct {
	Suspects []Suspect  `json:"suspects"`
	Affected []Affected `json:"affected"`
}

// Suspect is a member that the evidence points to.
type Suspect struct {
	Member     string `json:"member"`
	ClientID   string `json:"client_id"`
	Host       string `json:"host"`
	InstanceID string `json:"instance_id,omitempty"`
	MemberID   string `json:"member_id"`
}

// Affected is a partition that a finding is about.
type Affected struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	// Offset is the group's commit there, or nil if it has none.
	Offset *int64 `json:"offset,omitempty"`
}

// TopicPartition names the partition.
func (a Affected) TopicPartition() input.TopicPartition {
	return input.TopicPartition{Topic: a.Topic, Partition: a.Partition}
}

func findingOf(f verdict.Finding) Finding {
	subjects := &Subjects{Suspects: make([]Suspect, len(f.Suspects)), Affected: make([]Affected, len(f.Affected))}
	for i, m := range f.Suspects {
		subjects.Suspects[i] = Suspect{Member: m.Label, ClientID: m.ClientID, Host: m.Host, InstanceID: m.InstanceID, MemberID: m.ID}
	}
	for i, p := range f.Affected {
		subjects.Affected[i] = Affected{Topic: p.Topic, Partition: p.Partition}
		if p.Offset != verdict.Unknown {
			subjects.Affected[i].Offset = &f.Affected[i].Offset
		}
	}
	return Finding{
		ID: f.ID, Kind: f.Kind, Severity: f.Severity, Cause: f.Cause, Subjects: subjects,
		Title: f.Title, Evidence: f.Evidence, Advice: f.Advice, Commands: f.Commands, Onset: text.Seconds(f.Onset), Since: f.Raised,
	}
}

// Deploy is members being replaced one after another. Its JSON form is a public
// interface.
type Deploy struct {
	// Replaced counts those that have a successor, of Members in all.
	Replaced   int          `json:"replaced"`
	Members    int          `json:"members"`
	Rebalances int          `json:"rebalances"`
	Start      text.Seconds `json:"start_t"`
	Duration   text.Seconds `json:"duration_s"`
	// Paused includes the time for which static members were down, or the group was empty.
	Paused    text.Seconds `json:"paused_partition_s"`
	PausedMin text.Seconds `json:"paused_min_partition_s"`
	PausedMax text.Seconds `json:"paused_max_partition_s"`
}

func deployOf(d verdict.Deploy) Deploy {
	return Deploy{
		Replaced: d.Replaced, Members: d.Members, Rebalances: d.Rebalances, Start: text.Seconds(d.Start), Duration: text.Seconds(d.End - d.Start),
		Paused: text.Seconds(d.Paused), PausedMin: text.Seconds(d.PausedMin), PausedMax: text.Seconds(d.PausedMax),
	}
}

// Progress says how far it has come, such as "4 of 6 replaced".
func (d Deploy) Progress() string { return fmt.Sprintf("%d of %d replaced", d.Replaced, d.Members) }

// Pause is what its rebalances paused, and the time that static members were down.
func (d Deploy) Pause() Pause {
	return Pause{Likely: d.Paused.Duration(), Min: d.PausedMin.Duration(), Max: d.PausedMax.Duration()}
}

// Migration is a group on its way to KIP-848. Its JSON form is a public interface.
type Migration struct {
	Classic int `json:"classic"`
	Members int `json:"members"`
}

// Progress says how far it has come, such as "2 of 4 still classic".
func (m Migration) Progress() string {
	if m.Classic == 0 {
		return fmt.Sprintf("none of %d still classic", m.Members)
	}
	return fmt.Sprintf("%d of %d still classic", m.Classic, m.Members)
}
