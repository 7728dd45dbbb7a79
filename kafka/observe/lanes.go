package observe

import (
	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// lane is one of the three connections that a client can have to a broker. Sarama
// sends one request at a time on each. So a one-shot command opens the two for
// ListOffsets early, and until it needs them asks other things on them side by side.
type lane int64

const (
	mainLane   lane = 0
	endsLane        = lane(sarama.OffsetNewest)
	startsLane      = lane(sarama.OffsetOldest)
)

// borrow returns that lane to a broker, or the main one if ListOffsets may hang on it.
func (c *Client) borrow(address string, on lane) line {
	wanted := line{address, int64(on)}
	if leader, _ := c.leaders.get(wanted); leader.late || !leader.askedAt.IsZero() {
		return line{address: address}
	}
	return wanted
}

// prepare starts to open a broker's other lanes and to learn its versions, so that
// neither costs a round trip later. Whatever fails will fail again when it is needed.
func (c *Client) prepare(address string) {
	c.open(c.broker(line{address, int64(endsLane)}))
	go func() {
		_, _ = askOn(c, c.borrow(address, startsLane), func(b *sarama.Broker) (bool, error) { return c.speaks(b, kmsg.Metadata, 0) })
	}()
}

// firstContact is the broker that askAny will try first.
func (c *Client) firstContact() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.contacts) == 0 {
		return ""
	}
	return c.contacts[0]
}

// start runs a call beside its caller, and returns what waits for its result.
func start[R any](call func() (R, error)) (wait func() (R, error)) {
	var result R
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = call()
	}()
	return func() (R, error) {
		<-done
		return result, err
	}
}
