package incidents

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// slowAnswer is far more than a broker on loopback needs, unless the machine is starved.
	slowAnswer = 250 * time.Millisecond
	// mostSlowness is the share of a watch that slow answers may take. More would delay the members' heartbeats and commits.
	mostSlowness = 0.1
)

// probe measures, apart from partiscope, whether the machine lets the broker answer promptly.
type probe struct{ slow atomic.Int64 }

// slowness is the time that all slow answers have taken so far.
func (p *probe) slowness() time.Duration { return time.Duration(p.slow.Load()) }

// pace waits between the starts of two groups, which are what costs most. It waits longer while the broker is slow.
func (p *probe) pace() {
	for range 5 {
		before := p.slowness()
		time.Sleep(1200 * time.Millisecond)
		if p.slowness() == before {
			return
		}
	}
}

func (p *probe) run(ctx context.Context, client *kgo.Client) {
	for ; ctx.Err() == nil; time.Sleep(slowAnswer) {
		began := time.Now()
		_ = client.Ping(ctx) // a broker that has gone fails the scripts
		if took := time.Since(began); took > slowAnswer {
			p.slow.Add(int64(took))
		}
	}
}
