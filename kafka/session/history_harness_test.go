package session_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"partiscope/kafka/group"
	"partiscope/kafka/record"
	"partiscope/kafka/session"
	"partiscope/views"
)

const playFixture = "../record/testdata/v1/play.jsonl"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// churn is an endless eager playground in which a second member comes and goes.
// Each round has two rebalances, and messages in between.
func churn(messages int) iter.Seq[group.Input] {
	return func(yield func(group.Input) bool) {
		var now time.Duration
		var offset int64
		open := true
		feed := func(after time.Duration, in group.Input) {
			now += after
			if in.At = now; in.Poll != nil {
				in.Poll.Asked = now
			}
			open = open && yield(in)
		}
		report := func(after time.Duration, member string, kind group.ReportKind, partitions ...int32) {
			feed(after, group.Input{Report: &group.Report{Group: "g", Member: member, MemberID: member, Kind: kind, Partitions: group.Partitions{"t": partitions}}})
		}
		settle := func(shares ...[]int32) {
			poll := group.Poll{Group: "g", State: group.StateStable, Protocol: group.Classic, Assignor: "range"}
			for i, share := range shares {
				name := "AB"[i : i+1]
				report(200*time.Millisecond, name, group.ReportAssigned, share...)
				poll.Members = append(poll.Members, group.PolledMember{ID: name, ClientID: name, Topics: []string{"t"}, Assigned: group.Partitions{"t": share}})
			}
			feed(time.Millisecond, group.Input{Poll: new(poll)})
			traffic := &group.Traffic{Produced: messages}
			for range messages {
				traffic.Processed = append(traffic.Processed, group.Message{TP: group.TP{Topic: "t"}, Offset: offset, Value: fmt.Sprint(offset), Group: "g", Member: "A"})
				offset++
			}
			feed(time.Second, group.Input{Traffic: traffic})
			feed(time.Second, group.Input{Poll: new(poll)})
		}
		feed(time.Millisecond, group.Input{Setup: &group.Setup{Embedded: true, Group: "g", Topics: []string{"t"}, Mode: group.ModeEager, Assignor: "range"}})
		report(time.Millisecond, "A", group.ReportStarted)
		for open {
			settle([]int32{0, 1, 2, 3})
			report(time.Second, "B", group.ReportStarted)
			report(time.Millisecond, "A", group.ReportRevoking, 0, 1, 2, 3)
			report(time.Millisecond, "A", group.ReportRevoked, 0, 1, 2, 3)
			settle([]int32{0, 1}, []int32{2, 3})
			report(time.Second, "B", group.ReportStopping)
			report(time.Millisecond, "B", group.ReportRevoking, 2, 3)
			report(time.Millisecond, "B", group.ReportRevoked, 2, 3)
			report(time.Millisecond, "B", group.ReportStopped)
			report(time.Millisecond, "A", group.ReportRevoking, 0, 1)
			report(time.Millisecond, "A", group.ReportRevoked, 0, 1)
		}
	}
}

// largeWatch is an endless watch of a stable group of 500 members.
func largeWatch(partitions int32) iter.Seq[group.Input] {
	return func(yield func(group.Input) bool) {
		poll := group.Poll{Group: "g", State: group.StateStable, Protocol: group.Classic, Assignor: "range"}
		for i := range 500 {
			id := fmt.Sprint("m", i)
			poll.Members = append(poll.Members, group.PolledMember{ID: id, ClientID: id, Topics: []string{"t"}, Assigned: group.Partitions{}})
		}
		var rows []group.PartitionOffsets
		for i := range partitions {
			rows = append(rows, group.PartitionOffsets{TP: group.TP{Topic: "t", Partition: i}, Committed: group.Known(0), Start: group.Known(0), End: group.Known(0)})
			poll.Members[i%500].Assigned.Add(rows[i].TP)
		}
		in := group.Input{Setup: &group.Setup{Group: "g", Interval: 100 * time.Millisecond, OffsetsInterval: time.Second}}
		for tick := 1; yield(in); tick++ {
			if poll.Asked = time.Duration(tick) * time.Second / 11; tick%11 != 0 {
				in = group.Input{At: poll.Asked, Poll: new(poll)}
				continue
			}
			rows = slices.Clone(rows)
			for i := tick % 100; i < len(rows); i += 100 {
				rows[i].Committed.N, rows[i].End.N = int64(tick), int64(tick)
			}
			in = group.Input{At: poll.Asked, Offsets: &group.Offsets{Group: "g", Partitions: rows}}
		}
	}
}

func first(n int, inputs iter.Seq[group.Input]) (taken []group.Input) {
	for in := range inputs {
		if taken = append(taken, in); len(taken) == n {
			break
		}
	}
	return taken
}

func newRecording(t testing.TB) (*record.Writer, string) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	return must(record.Create(path, record.Options{})), path
}

func recordingOf(t testing.TB, inputs []group.Input) string {
	w, path := newRecording(t)
	defer w.Close()
	if err := w.Write(inputs); err != nil {
		t.Fatal(err)
	}
	return path
}

func inputsIn(path string) (inputs []group.Input) {
	r := must(record.Open(path))
	defer r.Close()
	for in, err := range r.Inputs() {
		inputs = append(inputs, must(in, err))
	}
	return inputs
}

func load(path string) *session.Cursor {
	r := must(record.Open(path))
	defer r.Close()
	return must(session.Load(r))
}

func jsonOf(events []group.Event) string { return string(must(json.Marshal(events))) }

func eventsOf(inputs []group.Input) (events []group.Event) {
	var state group.State
	for _, in := range inputs {
		events = append(events, state.Apply(in)...)
	}
	return append(events, state.Finish()...)
}

// picture draws every view of a State.
func picture(state *group.State) string {
	var screens strings.Builder
	for _, tab := range views.Tabs(state.Setup) {
		screens.WriteString(ansi.Strip(views.Render(state, views.Frame{Width: 100, Height: 24, Now: state.Now, Theme: views.Themes[0], Tab: tab})))
	}
	return fmt.Sprintln(screens.String(), state.Now, state.EventCount, state.MessageCount)
}

func pictureAt(c *session.Cursor) (drawn string) {
	c.Read(func(state *group.State) { drawn = picture(state) })
	return drawn
}

func notice(text string) group.Input { return group.Input{Notice: &group.Notice{Text: text}} }

// await returns once the session's State holds.
func await(s *session.Session, holds func(*group.State) bool) {
	for done := false; ; <-s.Changed() {
		if s.Read(func(state *group.State) { done = holds(state) }); done {
			return
		}
	}
}

// feedAll returns once the inputs are in the history. Their polls are asked on the
// session's clock.
func feedAll(s *session.Session, inputs []group.Input) {
	for _, in := range inputs {
		if in.Poll != nil {
			in.Poll = new(*in.Poll)
			in.Poll.Asked = s.Now()
		}
		s.Feed(in)
	}
	mark := fmt.Sprint("fed by ", s.Now())
	s.Feed(notice(mark))
	await(s, func(state *group.State) bool { return state.Notice == mark })
}
