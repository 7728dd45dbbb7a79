package connect_test

import (
	"context"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
	"partiscope/kafka/testwait"
)

// answeredThenHolding returns settings for a broker that has answered once, and from then
// on answers Metadata only when release is closed.
func answeredThenHolding(t *testing.T, release <-chan struct{}) connect.Settings {
	t.Helper()
	cluster := startCluster(t)
	s := connect.Plain(cluster.ListenAddrs()[0])
	mustDo(s.Check(t.Context()))
	cluster.ControlKey(int16(kmsg.Metadata), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		cluster.SleepControl(func() { <-release })
		return nil, nil, false
	})
	return s
}

func TestSlowBrokerIsWaitedForAndReported(t *testing.T) {
	testwait.Parallel(t)
	for name, dial := range clients {
		reported, release := context.WithCancel(t.Context())
		s := answeredThenHolding(t, reported.Done()).WithShortWaits().OnSlow(func(slow connect.Slow) {
			// Past the time at which an address would count as dead.
			if slow.API == "Metadata" && slow.Waited > connect.ShortWait {
				release()
			}
		})
		if err := dial(t.Context(), s); err != nil || reported.Err() == nil {
			t.Errorf("%s: got %v; reported as slow: %v", name, err, reported.Err() != nil)
		}
	}
}

func TestRequestTimesOutOnALiveBroker(t *testing.T) {
	testwait.Parallel(t)
	for name, dial := range clients {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			// The timeout also bounds the dial, which must not run out on a busy machine.
			s := answeredThenHolding(t, t.Context().Done()).WithRequestTimeout(time.Second)
			wantMessage(t, dial(t.Context(), s), s.Brokers[0], "it is slow or stuck", "timed out after", "--request-timeout")
		})
	}
}

func TestDeadAddressDoesNotGetTheRequestTimeout(t *testing.T) {
	testwait.Parallel(t)
	for name, dial := range clients {
		for _, user := range []setup{{}, trusting("")} {
			t.Run(name, func(t *testing.T) {
				testwait.Parallel(t)
				s := user.Settings(t, serveSilence(t, func() {})).WithRequestTimeout(15 * time.Minute).WithShortWaits()
				s = s.OnSlow(func(slow connect.Slow) { t.Errorf("a dead address was called slow: %s", slow) })
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				if wantMessage(t, dial(ctx, s), "timed out"); ctx.Err() != nil {
					t.Error("it never gave up")
				}
			})
		}
	}
}
