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

func TestAFrozenBlockersPartitionsCountAsPausedMeanwhile(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.report("A", input.ReportFrozen)
	s.report("B", input.ReportStarted)
	s.after(time.Second).describe(input.StatePreparing, listed("A"), listed("B"))
	s.want("paused so far", s.Main().Open().Paused(s.now+2*time.Second), 6*time.Second)
}
