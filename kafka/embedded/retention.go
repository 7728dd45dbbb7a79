package embedded

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// LogBudget is how many bytes of messages the broker keeps, shared equally by
// all partitions. Older messages are deleted, as retention would.
const LogBudget = 4 << 20

// retention bounds the log, which kfake would otherwise keep whole in memory.
type retention struct {
	broker *Broker
	// partitions is the count that the broker's limits were last set for.
	partitions int
	// rest is how many more rounds go by that count. Counting thousands takes a while.
	rest int
}

func (r *retention) enforce() {
	if r.rest--; r.rest < 0 {
		r.shareBudget()
		r.rest = r.partitions / 1000
	}
	r.broker.cluster.ApplyRetention()
}

func (r *retention) shareBudget() {
	b := r.broker
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(b.ctx, b.client)
	if err != nil {
		return // the next round tries again
	}
	partitions := 0
	for _, topic := range metadata.Topics {
		partitions += len(topic.Partitions)
	}
	if partitions != r.partitions && partitions > 0 {
		share := LogBudget / partitions
		request := kmsg.NewPtrIncrementalAlterConfigsRequest()
		request.Resources = []kmsg.IncrementalAlterConfigsRequestResource{{
			ResourceType: kmsg.ConfigResourceTypeBroker,
			Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{
				{Name: "log.retention.bytes", Value: new(strconv.Itoa(share))},
				// Memory is given back only a whole segment at a time.
				{Name: "log.segment.bytes", Value: new(strconv.Itoa(share / 8))},
			},
		}}
		if _, err := request.RequestWith(b.ctx, b.client); err != nil {
			return
		}
		r.partitions = partitions
	}
}
