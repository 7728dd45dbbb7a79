package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"partiscope/kafka/testwait"
)

func TestComparisonEndsWithItsScore(t *testing.T) {
	testwait.Parallel(t)
	path := scenarioFile(t, secondMember)
	table := regexp.MustCompile(`\nMODE +REBALANCES +REVOKED +LOST +MOVED .*DUPLICATES\neager +1 +4 +0 +2 .*\ncooperative +1 +2 +0 +2 .*\nconsumer +1 +2 +0 +2 .*\n$`)
	if r := runPiped(t, "compare", path); r.code != 0 || !table.MatchString(r.stdout) {
		t.Errorf("got %+v", r)
	}
	events := jsonLines(t, runPiped(t, "compare", path, "--json").stdout)
	var scores []string
	for _, score := range events[len(events)-1]["scores"].([]any) {
		s := score.(map[string]any)
		scores = append(scores, fmt.Sprint(s["mode"], " ", s["revoked"], " ", s["moved"], " ", s["duplicates"], " ", s["paused_partition_s"].(float64) > 0))
	}
	equal(t, "scores", scores, []string{"eager 4 2 0 true", "cooperative 2 2 0 true", "consumer 2 2 0 true"})
}
