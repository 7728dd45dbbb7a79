package connect_test

import (
	"context"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
	"partiscope/kafka/testwait"
)

// holdingMetadata starts a broker that answers Metadata only once release is closed.
func holdingMetadata(t *testing.T, release <-chan struct{}) string {
	t.Helper()
	cluster := startCluster(t)
	cluster.ControlKey(int16(kmsg.Metadata), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		cluster.SleepControl(func() { <-release })
		return nil, nil, false
	})
	return cluster.ListenAddrs()[0]
}

func TestSlowBrokerIsWaitedForAndToldOf(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	for name, dial := range clients {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			told, release := context.WithCancel(t.Context())
			s := connect.Plain(holdingMetadata(t, told.Done())).OnSlow(func(slow connect.Slow) {
				// Past the time at which an address would count as dead.
				if slow.API == "Metadata" && slow.Waited > connect.FirstAnswerTimeout {
					release()
				}
			})
			if err := dial(t.Context(), s); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestRequestTimesOutOnALiveBroker(t *testing.T) {
	testwait.Parallel(t)
	s := connect.Plain(holdingMetadata(t, t.Context().Done())).WithRequestTimeout(time.Second)
	s.MarkAnswered(s.Brokers[0]) // a starved machine may time the greeting out instead
	allFail(t, s, "it is slow or stuck", "timed out after", "--request-timeout")
}

func TestDeadAddressDoesNotGetTheRequestTimeout(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	for name, dial := range clients {
		for _, user := range []setup{{}, trusting("")} {
			t.Run(name, func(t *testing.T) {
				testwait.Parallel(t)
				s := user.Settings(t, serveSilence(t, func() {})).WithRequestTimeout(time.Hour)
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
