package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/input"
)

// deployed replaces the members of a trio one by one.
func deployed(s *script) *script {
	return s.replace("a", "x").replace("b", "y").replace("c", "z").run(time.Minute)
}

func TestADeployIsOneStory(t *testing.T) {
	s := deployed(trio(newScript())).run(5*time.Minute).join("late", time.Second).run(time.Minute)
	verdict := s.section(t, "Verdict")
	says(t, verdict, "Nothing was found wrong", "### Deploy: 3 of 3 replaced\n", "From 23:50:40 to 23:51:2",
		"6 rebalances (numbers 1–6). Consumption was paused for about ")
	omits(t, verdict, "Warning")
	if n := strings.Count(s.section(t, "Rebalances"), "| deploy |"); n != 6 {
		t.Errorf("%d rebalances are part of the deploy, want 6", n)
	}
	says(t, s.section(t, "Summary"), "One rebalance was no part of a deploy or migration", "late joined")
	says(t, s.html(t), `<path class="story calm"`, "deploy: 3 of 3 replaced")
}

func TestADeployThatIsNotOver(t *testing.T) {
	s := trio(newScript()).replace("a", "x").replace("b", "y")
	says(t, s.section(t, "Verdict"), "### Deploy: 2 of 3 replaced, under way", "not over when the recording ended")
	says(t, s.run(6*time.Minute).section(t, "Verdict"), "### Deploy: 2 of 3 replaced\n", "stopped short of the rest")
}

func TestDeploysAreNumbered(t *testing.T) {
	s := deployed(trio(newScript())).run(10 * time.Minute)
	s.replace("x", "p").replace("y", "q").replace("z", "r")
	says(t, s.section(t, "Verdict"), "### Deploy 1: 3 of 3 replaced\n", "### Deploy 2: 3 of 3 replaced\n", "(numbers 7–12)")
}

func TestStaticRestartsArePartOfTheirDeploy(t *testing.T) {
	s := staticTrio(newScript()).restart("a")
	says(t, s.section(t, "Verdict"), "### Warning: ", "**Who:** a (instance id a, host 10.0.0.7)")

	verdict := s.restart("b").restart("c").run(time.Minute).section(t, "Verdict")
	says(t, verdict, "Nothing was found wrong", "### Deploy: 3 of 3 replaced", "**Down:** a for about 2", "No rebalance.")
	omits(t, verdict, "Warning", "Also noted")
	// Each of three members left two partitions unread for 25 s.
	paused := pausedIn(t, verdict)
	if paused < 135 || paused > 160 {
		t.Errorf("%v partition-seconds, want about 150", paused)
	}
	says(t, s.section(t, "Summary"), fmt.Sprintf("3 times, which left about %v partition-seconds unread", paused))
}

func TestAStallThatOutlastsARestartIsStillAFault(t *testing.T) {
	s := staticTrio(newScript())
	s.stuck = 0
	says(t, s.restart("a").restart("b").restart("c").run(time.Minute).section(t, "Verdict"), "### Critical: orders-0", "not over at the end")
}

func TestACrashInADeployIsStillAFault(t *testing.T) {
	s := trio(newScript()).replace("a", "x").join("y", time.Second).run(20 * time.Second).crash("b").run(20 * time.Second)
	says(t, s.replace("c", "z").run(time.Minute).section(t, "Verdict"), "b probably crashed", "It overlapped the deploy.", "3 of 3 replaced")
}

func TestAMigrationIsOneStory(t *testing.T) {
	s := trio(newScript()).migrate("a").migrate("b")
	says(t, s.section(t, "Verdict"), "### Migration to KIP-848: 1 of 3 still classic, under way", "**Still classic:** c (host 10.0.0.7)")
	says(t, s.section(t, "Members"), "| classic |", "| KIP-848 |")

	verdict := s.migrate("c").section(t, "Verdict")
	says(t, verdict, "Nothing was found wrong", "### Migration to KIP-848: none of 3 still classic\n", "**Deploy:** 3 of 3 replaced",
		"2 still classic at 23:50:45, 1 at ", "6 rebalances (numbers 1–6)")
	omits(t, verdict, "### Deploy", "**Still classic:**")
}

func TestAMigrationThatIsRolledBack(t *testing.T) {
	s := trio(newScript()).migrate("a")
	s.protocol, s.assignor = input.Classic, "range"
	for _, client := range []string{"b", "c"} {
		s.member(client).Protocol = ""
	}
	verdict := s.drop("a", 0).run(time.Minute).section(t, "Verdict")
	says(t, verdict, "broken off with 2 of 3 still classic")
	omits(t, verdict, "under way")
}
