package incidents_test

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/group/grouptest"
	"partiscope/kafka/input"
)

var (
	oneCase   = flag.Uint64("case", 0, "print the simulated case with this seed: its truth, and what the reducer told")
	oneChange = flag.String("change", "", "with -case, first make this property's change")
	allEvents = flag.Bool("events", false, "with -case, print every event, and each finding's evidence and advice")
	offsetsAt = flag.String("offsets", "", "with -case, print commit/end of the readings in these seconds, such as 40-90")
)

// routineEvents repeat what the truth's timeline says.
var routineEvents = []group.EventType{
	group.EventSetup, group.EventPresent, group.EventAssigned, group.EventRevoked, group.EventLost, group.EventState, group.EventJoined, group.EventLeft,
}

func TestSimulatedCase(t *testing.T) {
	if *oneCase == 0 {
		t.Skip("needs -case SEED")
	}
	c := grouptest.Draw(*oneCase)
	if *oneChange != "" {
		propertyNamed(t, *oneChange).change(&c)
	}
	var events []group.Event
	o := simulate(c, func(e group.Event) { events = append(events, e) })
	truth := o.truth

	lines := slices.Concat(readingsOf(t, c), truth.Timeline)
	if !*allEvents { // the group's start
		lines = slices.DeleteFunc(lines, func(n grouptest.Note) bool {
			return n.At < min(truth.Onset, 0) && !strings.HasPrefix(n.Text, "assigned")
		})
	}
	for _, e := range events {
		if *allEvents || !slices.Contains(routineEvents, e.Type) {
			lines = append(lines, grouptest.Note{At: e.At.Duration(), Text: "  > " + toldIn(e, truth)})
		}
	}
	slices.SortStableFunc(lines, func(a, b grouptest.Note) int { return cmp.Compare(a.At, b.At) })
	fmt.Println(c)
	for i, line := range lines {
		if i > 0 && line.At == lines[i-1].At && !strings.HasPrefix(line.Text, " ") {
			fmt.Print("; ", line.Text)
		} else {
			fmt.Printf("\n%6s %s", second(line.At), line.Text)
		}
	}
	fmt.Printf("\n%6s end\n\nshowable %t, overdue after %v; right: %v; also true: %v\n", second(truth.Watched), truth.Showable, truth.Overdue, truth.Right, truth.Also)
	fmt.Printf("paused %.0f partition-s, told as %.0f (%s)\n", truth.Paused.Seconds(), o.paused.Likely.Seconds(), o.paused.Range())
	for f, what := range o.flaws {
		if what != "" {
			fmt.Printf("%s: %s\n", strings.ToUpper(flawNames[f]), what)
		}
	}
}

func toldIn(e group.Event, truth *grouptest.Truth) string {
	const listed = 6
	switch e.Type {
	case group.EventCleared:
		return fmt.Sprintf("#%d cleared", e.ID)
	case group.EventFinding:
	default:
		return e.String()
	}
	var pods, partitions []string
	for _, s := range e.Suspects {
		pods = append(pods, truth.Pod(s.MemberID))
	}
	for _, a := range e.Affected[:min(len(e.Affected), listed)] {
		partitions = append(partitions, fmt.Sprint(a.Partition))
	}
	if len(e.Affected) > listed {
		partitions = append(partitions, fmt.Sprint("of ", len(e.Affected)))
	}
	line := fmt.Sprintf("#%d %v %s/%s %v p%v %s", e.ID, e.Severity, e.Kind, e.Cause, pods, partitions, e.Title)
	if *allEvents {
		line += " | " + e.Evidence + " | " + e.Advice
	}
	return line
}

// readingsOf has a line for each reading within -offsets in which a commit moved, and one every few seconds.
func readingsOf(t *testing.T, c grouptest.Case) (lines []grouptest.Note) {
	const listed, heartbeat = 12, 5 * time.Second
	if *offsetsAt == "" {
		return nil
	}
	var from, to float64
	if _, err := fmt.Sscanf(*offsetsAt, "%f-%f", &from, &to); err != nil {
		t.Fatalf("-offsets %q is not FROM-TO: %v", *offsetsAt, err)
	}
	var last []input.PartitionOffsets
	c.Run(func(in input.Timed) {
		reading := input.As[*input.Offsets](in)
		if reading == nil || in.At.Seconds() < from || in.At.Seconds() > to {
			return
		}
		rows := reading.Partitions[:min(len(reading.Partitions), listed)]
		stands := slices.EqualFunc(rows, last, func(a, b input.PartitionOffsets) bool { return a.Committed == b.Committed })
		if last = rows; stands && in.At-lines[len(lines)-1].At < heartbeat {
			return
		}
		line := "  ="
		for _, row := range rows {
			line += fmt.Sprintf(" %d/%d", row.Committed.N, row.End.N)
		}
		for _, stable := range reading.Stable[:min(len(reading.Stable), listed)] {
			line += fmt.Sprintf(" p%d:stable=%d", stable.Partition, stable.Offset)
		}
		lines = append(lines, grouptest.Note{At: in.At, Text: line})
	})
	return lines
}
