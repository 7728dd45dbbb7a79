package e2e

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// A new member's partitions come from one that is slow to let go, as in a deploy.
func TestKafkaWaitGatesAHandover(t *testing.T) {
	testwait.Parallel(t)
	w, address, modern := kafkaWriter(t)
	protocols := map[string][]kgo.Opt{"eager": nil, "cooperative": {kgo.Balancers(kgo.CooperativeStickyBalancer())}}
	if modern {
		protocols["consumer"] = []kgo.Opt{kgo.Balancers(kgo.CooperativeStickyBalancer()), kgo.ServerSideBalancer()}
	}
	for protocol, options := range protocols {
		topic := kafkaTopic(t, w, 4)
		t.Run(protocol, func(t *testing.T) {
			testwait.Parallel(t)
			w, name, topics := observetest.NewWriter(t, address), topic+"-"+protocol, []string{topic}
			w.Commit(name, topic, 10, 10, 10, 7)
			var revoking atomic.Bool
			release, letGo := context.WithCancel(t.Context())
			defer letGo()
			holdOn := kgo.OnPartitionsRevoked(func(_ context.Context, _ *kgo.Client, revoked map[string][]int32) {
				if len(revoked[topic]) > 0 {
					revoking.Store(true)
					<-release.Done()
				}
			})
			first := startWait(t, address, name) // passes on the member's join
			first.match(`it has no members$`)
			old := w.Consume(name, "old", topics, append(options, holdOn)...)
			first.passes(`1 member, .*lag 3$`)

			w.Consume(name, "new", topics, options...)
			observetest.Eventually(t, "the revocation", revoking.Load)
			second := startWait(t, address, name, "--members=2", "--max-lag=3", "--assume-alive")
			second.match(`a rebalance is (under way|waiting for old)$|have no owner$`)
			letGo()
			second.passes(`2 members`)
			equal(t, "owners", jsonFields(t, describeJSON(t, address, name)["members"], "idle"), []string{"false", "false"})

			old.Close()
			startWait(t, address, name, "--members=1", "--stable-for=1s", "--assume-alive").passes(`1 member, stable for \d+s, lag 3$`)
		})
	}
}
