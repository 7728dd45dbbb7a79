package e2e

import (
	"testing"

	"partiscope/kafka/testwait"
)

func TestGroupThatAServiceCallsDeadHasItsLag(t *testing.T) {
	testwait.Parallel(t)
	c := clusterWithGroups(t, "orders")
	c.CallGroupsDead(func() bool { return true })
	askCluster(t, c.Address(), "describe", "orders")
	startWait(t, c.Address(), "orders", "--members=0").passes(`.*lag 6$`)
	runPiped(t, "describe", "odrers", "-b", c.Address()).refused(t, 1, `"odrers" does not exist`)
}
