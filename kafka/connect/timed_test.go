package connect

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"partiscope/kafka/testwait"
)

func TestRequestTimeoutSettings(t *testing.T) {
	t.Parallel()
	const file = "request.timeout.ms = 45000"
	for _, c := range []struct {
		user setup
		want time.Duration
	}{
		{setup{}, 30 * time.Second},
		{setup{config: file}, 45 * time.Second},
		{setup{config: "socket.timeout.ms=2147483648"}, maxRequestTimeout},
		{setup{config: file, env: texts{"PARTISCOPE_REQUEST_TIMEOUT_MS": "500"}}, 500 * time.Millisecond},
		{setup{config: file, env: texts{"PARTISCOPE_REQUEST_TIMEOUT": "2m"}}, 2 * time.Minute},
		{setup{config: file, args: "--request-timeout 5"}, 5 * time.Second},
	} {
		if got := c.user.settings(t, "127.0.0.1").RequestTimeout(); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.user, got, c.want)
		}
	}
}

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
	t.Parallel()
	for name, connect := range clients {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			told, release := context.WithCancel(t.Context())
			s := Plain(holdingMetadata(t, told.Done())).OnSlow(func(slow Slow) {
				// Past the time at which an address would count as dead.
				if slow.API == "Metadata" && slow.Waited > firstAnswerTimeout {
					release()
				}
			})
			if err := connect(t.Context(), s); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestRequestTimesOutOnALiveBroker(t *testing.T) {
	t.Parallel()
	s := Plain(holdingMetadata(t, t.Context().Done())).WithRequestTimeout(time.Second)
	s.answered.add(s.Brokers[0]) // a starved machine may time the greeting out instead
	allFail(t, s, "it is slow or stuck", "timed out after", "--request-timeout")
}

func TestDeadAddressDoesNotGetTheRequestTimeout(t *testing.T) {
	testwait.SkipIfShort(t)
	t.Parallel()
	for name, connect := range clients {
		for _, user := range []setup{{}, trusting("")} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s := user.settings(t, serveSilence(t, func() {})).WithRequestTimeout(maxRequestTimeout)
				s = s.OnSlow(func(slow Slow) { t.Errorf("a dead address was called slow: %s", slow) })
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				if wantMessage(t, connect(ctx, s), "timed out"); ctx.Err() != nil {
					t.Error("it never gave up")
				}
			})
		}
	}
}

func TestFramesAreFoundHoweverTheyAreSplit(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var stream, want, got []byte
		for id, extra := range rapid.SliceOfN(rapid.IntRange(0, 20), 0, 5).Draw(t, "sizes") {
			stream = append(append(stream, 0, 0, 0, byte(4+extra), 0, 0, 0, byte(id)), make([]byte, extra)...)
			want = append(want, byte(id))
		}
		scanner := frameScanner{head: make([]byte, 0, 8), ended: func(head []byte) { got = append(got, head[7]) }}
		for piece := range slices.Chunk(stream, rapid.IntRange(1, 40).Draw(t, "piece")) {
			scanner.scan(piece)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
