package group_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/verdict"
)

func (s *script) wantText(text, part string) {
	s.t.Helper()
	if !strings.Contains(text, part) {
		s.t.Errorf("%q lacks %q", text, part)
	}
}

func (s *script) wantFinding(part string) {
	s.t.Helper()
	s.wantText(strings.Join(s.findings(), "\n"), part)
}

// crash kills a pod, and runs until the broker has dropped it.
func (s *stock) crash(name string) {
	s.pod(name).hung = true
	s.run(44)
	s.remove(name)
	s.run(1)
}

func TestACrashIsOneFindingThatSharpens(t *testing.T) {
	s := newStock(t, 3, 6)
	s.run(22)
	s.crash("c")
	s.wantFinding("c is silent")
	s.run(6)
	s.wantFinding("c probably crashed")
	s.run(10)
	s.wantVerdicts("findings", "1 warning stalled/member_silent c 4 5", "1 warning stalled/member_silent c 4 5", "1 cleared")

	cost := s.last(group.EventRebalance)
	const truth = 2 * 45 * time.Second
	s.want("trigger", cost.Trigger, "c probably crashed")
	if off := cost.Paused.Duration() - truth; off.Abs() > truth/10 || cost.PausedMin.Duration() > truth || cost.PausedMax.Duration() < truth {
		t.Errorf("paused %s (%s to %s), and the truth is %s", cost.Paused, cost.PausedMin, cost.PausedMax, truth)
	}
	spans := s.Main().Partitions[5].Spans
	s.want("c's time is redrawn as silence", []any{spans[1].Owner.Label, spans[1].Stalled, spans[1].From.Round(5 * time.Second)}, []any{"c", true, 25 * time.Second})
}

func TestACrashBeforeTheFirstLookIsTold(t *testing.T) {
	s := newStock(t, 3, 6)
	s.pod("c").hung = true
	s.pass(25)
	s.run(20)
	s.remove("c")
	s.run(10)
	s.wantVerdicts("findings", "1 warning stalled/member_silent c 4 5", "1 cleared")
	s.want("trigger", s.last(group.EventRebalance).Trigger, "c probably crashed")
}

func TestACleanLeaveIsNoCrashHoweverRareTheCommits(t *testing.T) {
	s := newStock(t, 3, 6)
	for _, p := range s.pods {
		p.commitEvery = 60
	}
	s.run(175)
	s.remove("c")
	s.run(5)
	s.wantVerdicts("findings")
	s.want("trigger", s.last(group.EventRebalance).Trigger, "c left or timed out")
}

func TestAPoisonMessageIsBlamedAndNotItsVictims(t *testing.T) {
	for _, midway := range []bool{false, true} {
		s := newStock(t, 3, 6)
		s.logs[3].poison = 400
		if midway {
			s.pass(45)
		}
		s.evictHung(300, 15)
		s.want("verdict", s.wantOneFindingAndNoSuspect(), "1 critical stalled/stuck_message 3")

		s.logs[3].poison = 0
		s.evictHung(40, 15)
		s.wantVerdicts("once it is mended", "1 cleared")
	}
}

// wantOneFindingAndNoSuspect returns the last telling.
func (s *script) wantOneFindingAndNoSuspect() string {
	s.t.Helper()
	for _, e := range s.events {
		if e.Type == group.EventCleared || e.Type == group.EventFinding && (e.ID != 1 || len(e.Suspects) > 0) {
			s.t.Error(e.At, e)
		}
	}
	told := s.verdicts()
	return told[len(told)-1]
}

func TestAMessageThatKillsItsOwnersAtOnce(t *testing.T) {
	s := newStock(t, 3, 3)
	s.logs[1].poison, s.commitsEach = 400, true
	s.evictHung(200, 1)
	s.want("while other partitions get on", s.wantOneFindingAndNoSuspect(), "1 critical stalled/stuck_message 1")

	// That is also how a database's outage looks.
	s = newStock(t, 3, 3)
	s.logs[1].poison = 400
	s.evictHung(200, 1)
	s.want("when nothing does", s.wantOneFindingAndNoSuspect(), "1 critical stalled/ 0 1 2")
}

func TestAPartitionThatItsOwnerPassesOver(t *testing.T) {
	s := newStock(t, 2, 4)
	s.run(20)
	s.logs[1].skipped = true
	s.run(30)
	s.wantFinding("Its owner, a, is alive: it keeps committing")
	s.wantVerdicts("under one owner", "1 warning stalled/ 1")
	s.remove("a")
	s.run(30)
	s.wantVerdicts("under the next", "1 critical stalled/stuck_message 1")
}

func TestAnOwnerThatNeverCommitsItsFirstMessage(t *testing.T) {
	s := newStock(t, 2, 2)
	*s.logs[1] = stockLog{end: 10, committed: -1, rate: 10, poison: 1}
	s.run(60)
	s.wantFinding("t-1 has 610 records, and has had no commit for")
	s.wantVerdicts("silent, and then alive", "1 warning stalled/member_silent b 1", "1 warning stalled/member_silent b 1")
}

func TestWhenNobodyCommitsNobodyIsAccused(t *testing.T) {
	s := newStock(t, 3, 3)
	s.run(30)
	for _, log := range s.logs {
		log.skipped = true
	}
	s.run(40)
	s.wantFinding("The whole group has stopped committing")
	for _, name := range []string{"a", "b", "c"} {
		s.remove(name)
		s.start(name + "2")
		s.run(40)
	}
	for _, log := range s.logs {
		log.skipped = false
		s.run(4)
	}
	s.run(5)
	s.wantVerdicts("findings", "1 warning stalled/ 0 1 2", "1 warning stalled/ 0 1 2", "1 critical stalled/ 0 1 2", "1 cleared")
}

func TestASlowMemberIsOneFinding(t *testing.T) {
	s := newStock(t, 2, 6)
	s.run(20)
	for range 4 {
		s.start("slow").hung = true
		s.run(25)
		s.remove("slow")
		s.run(10)
	}
	s.want("verdict", s.Main().Findings[0].Cause, "slow_member")
	s.run(200)
	told := s.verdicts()
	for _, line := range told[:len(told)-1] {
		s.wantText(line, "1 warning")
		s.want("bystanders in "+line, strings.Contains(line, " a ") || strings.Contains(line, " b "), false)
	}
	s.want("once it stays away", told[len(told)-1], "1 cleared")
}

func TestAProcessThatKeepsRestartingCleanly(t *testing.T) {
	s := newStock(t, 3, 6)
	for range 3 {
		s.run(20)
		s.remove("c")
		s.run(10)
		s.start("c")
	}
	s.run(5)
	s.wantVerdicts("findings", "1 warning storm/crash_loop c")
}

func TestRebalancesWithNoVisibleCause(t *testing.T) {
	s := newStock(t, 2, 2)
	for range 5 {
		s.run(20)
		s.state = input.StatePreparing
		s.run(1)
		s.state = ""
	}
	s.run(320)
	s.wantVerdicts("findings", "1 warning storm/", "1 cleared")
}

func TestAStuckRebalanceFromTheFirstLook(t *testing.T) {
	for state, cause := range map[string]string{input.StatePreparing: "member_not_rejoining", pollCompleting: "leader_not_syncing"} {
		s := newStock(t, 2, 2)
		s.state = state
		s.run(20)
		s.wantFinding("max.poll.interval.ms")
		s.state = ""
		s.run(10)
		s.wantVerdicts(state, "1 warning stuck_rebalance/"+cause+" 0 1", "1 cleared")
	}
}

func TestAStuckRebalanceNamesTheMemberThatWasSilent(t *testing.T) {
	s := newStock(t, 3, 3)
	s.run(21)
	s.pod("b").hung = true
	s.run(3)
	s.state = input.StatePreparing
	s.run(1)
	s.commit(s.pod("a"))
	s.commit(s.pod("c"))
	s.run(20)
	s.wantVerdicts("findings", "1 critical stuck_rebalance/member_not_rejoining 0 1 2", "1 critical stuck_rebalance/member_silent b 1")
	s.want("blockers", len(s.Main().Open().Blockers), 1)
}

func TestAnOpenTransactionIsNoFaultOfTheConsumer(t *testing.T) {
	s := newStock(t, 2, 2)
	s.run(20)
	s.logs[0].stable = s.logs[0].end
	s.run(60)
	s.wantVerdicts("within the transaction's timeout")
	s.run(30)
	s.logs[0].stable = 0
	s.run(10)
	s.wantVerdicts("beyond it", "1 warning stalled/open_transaction 0", "1 cleared")
}

func TestASinkThatCommitsEveryTwoMinutes(t *testing.T) {
	s := newStock(t, 2, 4)
	for _, p := range s.pods {
		p.commitEvery = 120
	}
	s.run(900)
	s.wantVerdicts("findings")
}

func TestAHealthyGroupGetsNoWarning(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(r *rapid.T) {
		s := newStock(t, rapid.IntRange(1, 4).Draw(r, "pods"), rapid.IntRange(4, 8).Draw(r, "partitions"))
		every := rapid.SampledFrom([]int64{1, 5, 5, 30, 60, 120}).Draw(r, "commit interval")
		for _, p := range s.pods {
			p.commitEvery, p.age = every, rapid.Int64Range(0, every).Draw(r, "phase")
		}
		for _, log := range s.logs {
			log.rate = rapid.Int64Range(0, 50).Draw(r, "rate")
		}
		for range 8 {
			s.run(rapid.IntRange(3, 100).Draw(r, "calm"))
			switch action := rapid.IntRange(0, 3).Draw(r, "action"); {
			case action == 0:
				s.start(fmt.Sprint("pod", s.started))
			case action == 1 && len(s.pods) > 1:
				s.remove(rapid.SampledFrom(s.pods).Draw(r, "leaver").ClientID)
			case action == 2:
				s.logs[0].end += rapid.Int64Range(0, 100_000).Draw(r, "burst")
			}
		}
		for _, e := range s.events {
			if e.Type == group.EventFinding && e.Severity != verdict.Info || e.Type == group.EventSilence || e.Type == group.EventLeapt {
				r.Fatal(e.At, e)
			}
		}
	})
}

func TestADeployIsOneStory(t *testing.T) {
	for _, surge := range []bool{true, false} {
		s := newStock(t, 6, 12)
		s.run(20)
		for i, old := range []string{"a", "b", "c", "d", "e", "f"} {
			steps := []func(){func() { s.remove(old) }, func() { s.start(old + "2") }}
			if surge {
				steps[0], steps[1] = steps[1], steps[0]
			}
			for _, step := range steps {
				step()
				s.run(8)
			}
			if deploy, _ := s.Main().Deploying(); i == 3 {
				s.want("progress", deploy.Progress(), "4 of 6 replaced")
			}
		}
		s.run(20)
		s.wantVerdicts("findings")
		line, _ := json.Marshal(s.last(group.EventDeploy))
		s.wantText(string(line), `"replaced":6,"members":6,"rebalances":12,"start_t":21.001,"duration_s":`)
		s.want("deploys", len(s.Main().Deploys), 1)
	}
}

func TestScalingIsNoDeploy(t *testing.T) {
	s := newStock(t, 4, 12)
	for _, name := range []string{"+e", "+f", "-a", "-b", "+g", "+h", "-g", "-h"} {
		if s.run(15); name[0] == '+' {
			s.start(name[1:])
		} else {
			s.remove(name[1:])
		}
	}
	s.run(400)
	s.want("told", s.told(group.EventDeploy, group.EventFinding), []string{})
}

func TestTwoProcessesWithOneInstanceID(t *testing.T) {
	s := newStock(t, 2, 2)
	p := s.pod("a")
	p.InstanceID = "ledger-0"
	for i := range 8 {
		p.ID, p.Host = fmt.Sprint("life-", i), fmt.Sprint("/10.0.0.", 1+i%2)
		s.run(3)
	}
	s.wantFinding("Two processes share instance id ledger-0")
	s.run(130)
	s.wantVerdicts("findings", "1 critical fenced/duplicate_instance_id ledger-0 ledger-0 0", "1 cleared")
}

func TestAFindingAsJSON(t *testing.T) {
	s := newStock(t, 2, 2)
	s.Setup.Began = time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
	s.run(20)
	s.pod("b").hung = true
	s.run(25)
	line, _ := json.Marshal(s.last(group.EventFinding))
	s.wantText(string(line), `{"t":41.002,"type":"finding","time":"2026-03-01T09:30:41.002Z","group":"g","id":1,"finding":"stalled",`+
		`"severity":"warning","cause":"member_silent","suspects":[{"member":"b","client_id":"b","host":"/10.0.0.1","member_id":"b-2"}],`+
		`"affected":[{"topic":"t","partition":1,"offset":300}],"title":"b is silent","evidence":"b at 10.0.0.1 has committed nothing for 20 s`)
}

func TestAGapIsToldAndHeldAgainstNobody(t *testing.T) {
	s := newStock(t, 2, 2)
	s.run(22)
	s.pod("b").hung = true
	s.pass(30)
	s.run(2)
	s.pod("b").hung = false
	s.run(30)
	s.want("told", s.told(group.EventBlind, group.EventFinding), []string{"blind for 31.0 s: what the group did and undid meanwhile is not known"})
}

func TestThePlaygroundTellsCausesButNotTheUsersOwnDoing(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	members := []input.PolledMember{listed("A", 0, 1, 2), listed("B")}
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned)
	s.live(60, members, func(second int64) []at { return []at{{min(second, 30) * 100, second * 100}, {}, {}} })
	s.wantVerdicts("with B idle and A hung", "3 warning stalled/member_silent A 0 1 2")

	s.feed(input.Timed{Input: &input.Setup{Group: "g-2", Replaces: "g", Topics: []string{"t"}, Mode: input.ModeConsumer}})
	s.wantVerdicts("after a change of mode", "3 cleared")
}
