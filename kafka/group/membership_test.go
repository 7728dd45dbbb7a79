package group_test

import (
	"fmt"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// staticLife plays member A of a static KIP-848 group, beside a steady B.
type staticLife struct {
	*script
	epoch int32
}

func (s *staticLife) reports(kind input.ReportKind, id string, partitions ...int32) {
	s.feed(input.Timed{Input: &input.Report{Group: "g", Member: "A", Kind: kind, InstanceID: "a", MemberID: id, Partitions: of(partitions...)}})
}

// listedAs describes the group with A under that id, if any. B's host changes, so that each reply is news.
func (s *staticLife) listedAs(asked time.Duration, id string, epoch int32) {
	s.epoch++
	other := listed("B", 1, 2)
	other.Epoch, other.Host = 1, fmt.Sprint("/10.0.1.", s.epoch)
	members := []input.PolledMember{other}
	if id != "" {
		members = append(members, input.PolledMember{ID: id, ClientID: "A", InstanceID: "a", Topics: []string{"t"}, Assigned: of(0), Epoch: epoch})
	}
	s.feed(input.Timed{Input: &input.Poll{
		Group: "g", Asked: asked, State: input.StateStable, Protocol: input.Consumer, ProtocolType: "consumer", Assignor: "uniform",
		Epoch: 1, AssignmentEpoch: 1, Members: members,
	}})
}

func newStaticLife(t *testing.T) *staticLife {
	s := &staticLife{script: playing(t, input.ModeStatic, "uniform")}
	s.reports(input.ReportStarted, "")
	s.reports(input.ReportAssigned, "life-0", 0)
	s.listedAs(s.after(ms).now, "life-0", 1)
	return s
}

func (s *staticLife) goesAway(id string) {
	s.reports(input.ReportRestarting, id)
	s.reports(input.ReportStopped, id)
	s.listedAs(s.after(time.Second).now, id, input.EpochAway)
	s.reports(input.ReportStarted, "")
}

func TestAReplyFromBeforeAnAssignmentEvictsNobody(t *testing.T) {
	s := newStaticLife(t)
	s.goesAway("life-0")
	asked := s.after(ms).now
	s.after(ms)
	s.reports(input.ReportAssigned, "life-1", 0)
	s.listedAs(asked, "", 0) // its old session had just ended
	s.listedAs(s.after(ms).now, "life-1", 1)
	s.want("its status", s.Main().Member("A").Status(), "consuming")
}

func TestARestartCountsOnceThoughItsReportsComeBeforeThePolls(t *testing.T) {
	s := newStaticLife(t)
	var offset int64
	work := func() {
		for range 130 {
			offset += 10
			s.listedAs(s.after(time.Second).now, s.Main().Member("A").ID, 1)
			s.offsets(at{offset, offset}, at{offset, offset}, at{offset, offset})
		}
	}
	for life := range 2 {
		work()
		old := fmt.Sprint("life-", life)
		s.goesAway(old)
		s.listedAs(s.after(ms).now, old, input.EpochAway)
		s.reports(input.ReportAssigned, fmt.Sprint("life-", life+1), 0)
	}
	work()
	s.want("findings", s.told(group.EventFinding), []string(nil))
}

func TestAPollAskedAtTheTimeOfAReportDoesNotUndoIt(t *testing.T) {
	for name, members := range map[string][]input.PolledMember{
		"it lacks the member":                   nil,
		"it gives its partition to an outsider": {listed("A"), listed("x", 0)},
	} {
		s := playing(t, input.ModeCooperative, "cooperative-sticky")
		s.report("A", input.ReportStarted)
		s.after(time.Second).report("A", input.ReportAssigned, 0)
		asked := s.now
		s.after(time.Millisecond).describeAsked(asked, input.StateStable, members...)
		a := s.Main().Member("A")
		s.want(name, []any{s.told(group.EventLeft, group.EventLost), a.Phase, a.Owned()}, []any{[]string{}, group.Active, 1})
	}
}

func TestOutsiderWithAMembersNameIsKeptApart(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	twin := listed("A")
	twin.ID = "someone-else"
	s.after(ms).describe(input.StatePreparing, listed("A"), twin)
	members := s.Main().Members
	s.want("labels and locality", []any{members[0].Label, members[0].Local, members[1].Label, members[1].Local}, []any{"A", true, "A#2", false})
}

func TestKilledStaticMemberIsSucceeded(t *testing.T) {
	for mode, want := range map[input.Mode][]string{
		input.ModeEager:  {"A returned under the same instance id", "A assigned [0]"},
		input.ModeStatic: {"A timed out", "A lost     [0] (inferred)", "A joined", "A assigned [0]"},
	} {
		s := playing(t, mode, "range")
		live := func(id string) {
			s.feed(input.Timed{Input: &input.Report{Group: "g", Member: "A", Kind: input.ReportStarted, InstanceID: "a"}})
			s.feed(input.Timed{Input: &input.Report{Group: "g", Member: "A", Kind: input.ReportAssigned, Partitions: of(0), MemberID: id}})
		}
		live("first")
		s.report("A", input.ReportKilled)
		s.events = nil
		live("second")
		s.want(string(mode), s.told(append(ownership, group.EventReturned, group.EventJoined, group.EventLeft)...), want)
	}
}

func TestMemberKilledUnderAnIDThatItNeverLearnedIsNoStranger(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.report("A", input.ReportLost, 0, 1, 2)
	s.after(time.Second).report("A", input.ReportKilled)
	rejoined := listed("A")
	rejoined.ID = "A-second-id"
	s.after(time.Second).describe(input.StatePreparing, rejoined)
	s.want("members", len(s.Main().Members), 1)
	s.want("its status", s.Main().Member("A").Status(), "killed")
}

func TestThePollDeadlineRunsFromTheFirstHang(t *testing.T) {
	s := playing(t, input.ModeEager, "range")
	s.feed(input.Timed{Input: &input.Report{Group: "g", Member: "A", Kind: input.ReportStarted, PollInterval: 3 * time.Second}})
	s.report("A", input.ReportAssigned, 0, 1, 2)
	s.after(time.Second).describe(input.StateStable, listed("A", 0, 1, 2))
	a, due := s.Main().Member("A"), s.now+3*time.Second
	s.reportOn("A", input.ReportStuck, 7)
	s.after(time.Second).report("A", input.ReportFrozen)
	s.report("A", input.ReportThawed)
	s.want("after a thaw that leaves it stuck", []any{a.Status(), a.PollDeadline, a.StuckOn.Offset}, []any{"stuck", due, 7})

	s.events = nil
	s.after(2*time.Second).report("A", input.ReportExpired)
	s.after(time.Millisecond).describe(input.StateStable, listed("A", 0, 1, 2))
	s.want("a rebalance is open while the goodbye is on its way", s.Main().Open() != nil, true)
	s.after(time.Millisecond).describe(input.StateEmpty)
	s.want("after it", []any{a.Status(), a.PollDeadline, a.Owned()}, []any{"expired", time.Duration(0), 0})
	s.want("events", s.told(group.EventExpired, group.EventLeft), []string{"A has not polled for 3.0 s, so it leaves the group", "A stopped polling"})
}
