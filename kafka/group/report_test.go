package group_test

import (
	"encoding/json"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

const ms = time.Millisecond

func TestEagerRebalanceAsJSON(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.now = 6010 * ms
	s.report("B", input.ReportStarted)
	s.report("A", input.ReportRevoking, 0, 1, 2)
	s.after(600*ms).report("A", input.ReportRevoked, 0, 1, 2)
	s.after(30*ms).report("A", input.ReportAssigned, 0, 1)
	s.report("B", input.ReportAssigned, 2)
	s.describe(input.StateStable, listed("A", 0, 1), listed("B", 2))

	var lines []string
	for _, e := range s.events {
		line, err := json.Marshal(e)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, "\n"+string(line))
	}
	s.want("lines", lines, []string{`
{"t":6.01,"type":"joined","group":"g","member":"B","client_id":"B","source":"reported"}`, `
{"t":6.01,"type":"revoked","group":"g","member":"A","client_id":"A","host":"/10.0.0.1","topic":"t","partitions":[0,1,2],"source":"reported"}`, `
{"t":6.64,"type":"assigned","group":"g","member":"A","client_id":"A","host":"/10.0.0.1","topic":"t","partitions":[0,1],"source":"reported"}`, `
{"t":6.64,"type":"assigned","group":"g","member":"B","client_id":"B","topic":"t","partitions":[2],"source":"reported"}`, `
{"t":6.64,"type":"rebalance","group":"g","number":2,"trigger":"B joined","start_t":6.01,"duration_s":0.63,"revoked":3,"lost":0,"moved":1,` +
		`"paused_partition_s":1.89,"paused_min_partition_s":1.89,"paused_max_partition_s":1.89,"duplicates":0,"waited_for":"A","waited_s":0.6,"members":2,"idle":0,"source":"reported"}`,
	})
}

func TestCooperativeRoundsAreOneEpisode(t *testing.T) {
	s := alone(t, input.ModeCooperative, "cooperative-sticky")
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned)
	s.report("A", input.ReportRevoking, 2)
	between := []input.PolledMember{listed("A", 0, 1), listed("B")}
	s.after(300*ms).describe(input.StateStable, between...)
	s.after(300*ms).report("A", input.ReportRevoked, 2)
	s.after(50*ms).describe(input.StateStable, between...)
	s.want("the newcomer between the rounds", s.Main().Member("B").Status(), "joining")
	s.after(50*ms).report("B", input.ReportAssigned, 2)
	s.describe(input.StateStable, listed("A", 0, 1), listed("B", 2))
	s.want("events", s.told(ownership...), []string{
		"A revoked  [2]", "B assigned [2]",
		"rebalance #2 (B joined) took 0.7 s: 1 revoked, 1 moved, 0.7 partition-s paused, waited 0.6 s for A",
	})
}

func TestSlowPollNeverUndoesACallback(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	asked := s.now
	s.after(ms).report("B", input.ReportStarted)
	s.report("A", input.ReportRevoking, 0, 1, 2)
	s.report("A", input.ReportRevoked, 0, 1, 2)
	s.report("A", input.ReportAssigned, 0, 1)
	s.report("B", input.ReportAssigned, 2)
	s.events = nil
	s.after(time.Second).describeAsked(asked, input.StateStable, listed("A", 0, 1, 2))
	s.want("events", s.told(append(ownership, group.EventLeft)...), []string{})
	s.want("owner of 2", s.Main().Partitions[2].Owner.Label, "B")
}

func TestKillCostsItsSessionAndItsUncommittedWork(t *testing.T) {
	s := alone(t, input.ModeCooperative, "cooperative-sticky")
	s.processed("A", 0, 1, 2, 3, 4)
	s.offsets(at{2, 5}, at{0, 0}, at{0, 0})
	s.report("A", input.ReportKilled)
	s.report("B", input.ReportStarted)
	s.after(time.Second).describe(input.StatePreparing, listed("A"), listed("B"))
	s.want("waiting for", s.Main().Open().Blockers[0].Label, "A")
	for range 10 {
		s.after(500*ms).describe(input.StatePreparing, listed("A"), listed("B"))
	}
	s.describe(input.StatePreparing, listed("B"))
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.describe(input.StateStable, listed("B", 0, 1, 2))
	s.want("before the replay", s.told(ownership...), []string{"A lost     [0, 1, 2] (inferred)", "B assigned [0, 1, 2]"})
	s.processed("B", 2, 3, 4, 5)
	s.want("after it", s.told(ownership...), []string{
		"B processed 3 messages again: partition 0, offsets 2-4",
		"rebalance #2 (B joined, A timed out) took 5.0 s: 0 revoked, 3 lost, 3 moved, 18.0 partition-s paused, 3 duplicates, waited 5.0 s for A",
	})
}

func TestFinishTellsARebalanceThatWasHeldBack(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 1)
	s.report("A", input.ReportKilled)
	s.after(ms).describe(input.StateEmpty)
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.describe(input.StateStable, listed("B", 0, 1, 2))
	s.processed("B", 0)
	s.events = s.Finish()
	s.want("held back", len(s.told(group.EventDuplicated, group.EventRebalance)), 2)
}

func TestOutsiderWithAMembersNameIsKeptApart(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	twin := listed("A")
	twin.ID = "someone-else"
	s.after(ms).describe(input.StatePreparing, listed("A"), twin)
	members := s.Main().Members
	s.want("labels and locality", []any{members[0].Label, members[0].Local, members[1].Label, members[1].Local}, []any{"A", true, "A#2", false})
}

func TestTypedMessageIsToldOnceInEitherOrder(t *testing.T) {
	message := input.Message{TopicPartition: input.TopicPartition{Topic: "t", Partition: 1}, Offset: 7, Value: "hi", Typed: true}
	sent := input.Timed{Input: &input.Traffic{Sent: []input.Message{message}}}
	message.Group, message.Member = "g", "A"
	processed := input.Timed{Input: &input.Traffic{Processed: []input.Message{message}}}
	for _, order := range [][]input.Timed{{sent, processed}, {processed, sent}} {
		s := alone(t, input.ModeEager, "range")
		s.feed(order[0])
		s.feed(order[1])
		s.want("events", s.told(group.EventSent, group.EventReceived), []string{
			`sent "hi": partition 1, offset 7`, `A received "hi": partition 1, offset 7`,
		})
		s.want("receiver", s.Typed[0].By[0].Member, "A")
	}
}

func TestHistoryIsBounded(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	for i := range int64(3000) {
		s.after(time.Second).report("A", input.ReportRevoking, 0, 1, 2)
		s.report("A", input.ReportRevoked, 0, 1, 2)
		s.report("A", input.ReportAssigned, 0, 1, 2)
		s.processed("A", i)
		s.offsets(at{i + 1, i + 1}, at{0, 0}, at{0, 0})
		s.describe(input.StateStable, listed("A", 0, 1, 2))
	}
	g := s.Main()
	s.want("kept", []int{len(s.Events), len(s.Messages), len(g.Rebalances), len(g.Partitions[0].Spans), len(g.Partitions[0].LagHistory)}, []int{2000, 500, 200, 128, 48})
	s.want("counted", []int{s.MessageCount, g.Last().Number}, []int{3000, 3001})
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

func TestWhatTheBrokerGivesADeadMemberIsShownAndBilledOnce(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.report("B", input.ReportStarted)
	s.report("A", input.ReportRevoking, 0, 1, 2)
	s.describe(input.StatePreparing, listed("A"), listed("B"))
	s.report("B", input.ReportKilled)
	s.after(time.Second).report("A", input.ReportRevoked, 0, 1, 2)
	s.report("A", input.ReportAssigned, 0, 1)
	s.describe(input.StateStable, listed("A", 0, 1), listed("B", 2))
	g := s.Main()
	s.want("partition 2, and whether a rebalance is open", []any{g.Partitions[2].Owner.Label, g.Partitions[2].Holding, g.Open() != nil}, []any{"B", group.Silent, false})

	s.after(6*time.Second).describe(input.StatePreparing, listed("A"))
	s.report("A", input.ReportRevoking, 0, 1)
	s.report("A", input.ReportRevoked, 0, 1)
	s.report("A", input.ReportAssigned, 0, 1, 2)
	s.describe(input.StateStable, listed("A", 0, 1, 2))
	s.want("paused", []time.Duration{g.Rebalances[1].Paused(s.now), g.Rebalances[2].Paused(s.now)}, []time.Duration{3 * time.Second, 6 * time.Second})
}

func TestAFrozenBlockersPartitionsCountAsPausedMeanwhile(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.report("A", input.ReportFrozen)
	s.report("B", input.ReportStarted)
	s.after(time.Second).describe(input.StatePreparing, listed("A"), listed("B"))
	s.want("paused so far", s.Main().Open().Paused(s.now+2*time.Second), 6*time.Second)
}

func TestDuplicatesAreChargedToTheLossNotToLaterJoins(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 1, 2)
	s.report("A", input.ReportKilled)
	s.after(ms).describe(input.StateEmpty)
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.describe(input.StateStable, listed("B", 0, 1, 2))
	s.processed("B", 0, 1, 2, 3)
	all := s.Main().Rebalances
	s.want("duplicates", []any{all[1].Trigger(), all[1].Duplicates, all[2].Trigger(), all[2].Duplicates}, []any{"A timed out", 3, "B joined", 0})
}

func TestDuplicatesAreCountedAfterASpellWithNoMemberAndNoCommit(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 1, 2)
	s.report("A", input.ReportKilled)
	s.after(ms).describe(input.StateEmpty)
	s.after(time.Second).describe(input.StateEmpty)
	s.offsets()
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.processed("B", 0, 1, 2, 3)
	s.want("duplicates", s.Main().Duplicates, 3)
}

func TestWhatAResetHasDoneAgainIsChargedToNoRebalance(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 1, 2, 3)
	s.feed(input.Timed{Input: &input.Reset{Group: "g", Moves: []input.OffsetMove{{TopicPartition: input.TopicPartition{Topic: "t"}, From: 4}}}})
	s.processed("A", 0, 1)
	s.report("A", input.ReportKilled)
	s.after(ms).describe(input.StateEmpty)
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.processed("B", 1, 2, 3)
	var charged []int64
	for _, r := range s.Main().Rebalances {
		charged = append(charged, r.Duplicates)
	}
	s.want("duplicates in all, and of each rebalance", []any{s.Main().Duplicates, charged}, []any{5, []int64{0, 1, 0}})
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
