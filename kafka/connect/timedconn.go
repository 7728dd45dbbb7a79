package connect

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/frame"
)

// timedConn pairs requests with their answers, to tell a slow broker from a dead
// address and to log how long each took. It reads only the head of each frame.
type timedConn struct {
	net.Conn
	settings Settings
	address  string

	mu                sync.Mutex
	requests, answers frame.Splitter
	pending           []*pendingRequest
	// greeting ends the wait for the first answer, and is nil after that.
	greeting *time.Timer
	// timedOut fails all use after a timeout. Sarama would greet again, and take
	// the late answer for the new one.
	timedOut error
}

type pendingRequest struct {
	api         kmsg.Key
	version     int16
	correlation int32
	sent        time.Time
	slow        *time.Timer // nil if nobody is to be told
}

func (s Settings) timed(conn net.Conn, address string, dialed time.Time) net.Conn {
	c := &timedConn{Conn: conn, settings: s, address: address}
	c.requests = frame.Splitter{Requests: true, Ended: c.sent}
	c.answers = frame.Splitter{Ended: c.answered}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.greeting = time.AfterFunc(s.firstAnswerTimeout()-time.Since(dialed), c.giveUpIfDead)
	return c
}

func (c *timedConn) giveUpIfDead() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.greeting != nil && !c.settings.answered.has(c.address) {
		c.timedOut = os.ErrDeadlineExceeded
		_ = c.SetReadDeadline(time.Now())
	}
}

func (c *timedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	err := c.timedOut
	if err == nil {
		c.requests.Take(p)
	}
	c.mu.Unlock()
	if err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *timedConn) Read(p []byte) (int, error) {
	c.mu.Lock()
	n, err := 0, c.timedOut
	c.mu.Unlock()
	if err == nil {
		n, err = c.Conn.Read(p)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers.Take(p[:n])
	if err == nil {
		return n, nil
	}
	if c.timedOut == nil && isTimeout(err) {
		c.timeOut(err)
	}
	if c.timedOut != nil {
		err = c.timedOut
	}
	c.abandon(err)
	return n, err
}

func (c *timedConn) Close() error {
	c.mu.Lock()
	if c.greeting != nil {
		c.greeting.Stop()
	}
	c.abandon(c.timedOut)
	c.mu.Unlock()
	return c.Conn.Close()
}

// timeOut blames the broker's speed only if it is known to be a live broker.
func (c *timedConn) timeOut(err error) {
	c.timedOut = err
	if len(c.pending) > 0 && c.settings.answered.has(c.address) {
		oldest := c.pending[0]
		waited := time.Since(oldest.sent).Round(100 * time.Millisecond)
		c.timedOut = &problem{
			stage: stageGreeting,
			cause: fmt.Sprintf("it is slow or stuck: %s timed out after %s", oldest.api.Name(), waited),
			fix:   "check its load, or raise --request-timeout",
			err:   err,
		}
	}
}

func (c *timedConn) sent(head frame.Head, _ []byte) {
	r := &pendingRequest{api: head.Key, version: head.Version, correlation: head.Correlation, sent: time.Now()}
	if c.settings.onSlow != nil {
		r.slow = time.AfterFunc(c.settings.slowAfter(), func() { c.reportSlow(r) })
	}
	c.pending = append(c.pending, r)
}

func (c *timedConn) reportSlow(r *pendingRequest) {
	c.mu.Lock()
	waiting := slices.Contains(c.pending, r)
	if waiting {
		r.slow.Reset(c.settings.slowAfter())
	}
	c.mu.Unlock()
	slow := Slow{Address: c.address, API: r.api.Name(), Waited: time.Since(r.sent), Limit: c.settings.RequestTimeout()}
	if waiting && slow.Waited < slow.Limit && c.settings.answered.has(c.address) {
		c.settings.onSlow(slow)
	}
}

func (c *timedConn) answered(head frame.Head, _ []byte) {
	i := slices.IndexFunc(c.pending, func(r *pendingRequest) bool { return r.correlation == head.Correlation })
	if i < 0 {
		return
	}
	if c.greeting != nil {
		c.greeting.Stop()
		c.greeting = nil
		c.settings.answered.add(c.address)
	}
	c.finish(c.pending[i], "answered", slog.Int("bytes", head.Size))
	c.pending = slices.Delete(c.pending, i, i+1)
}

// abandon ends the requests that will get no answer. Without err, the client hung up.
func (c *timedConn) abandon(err error) {
	for _, r := range c.pending {
		c.finish(r, "unanswered", errorAttr(err))
	}
	c.pending = nil
}

func (c *timedConn) finish(r *pendingRequest, outcome string, detail slog.Attr) {
	if r.slow != nil {
		r.slow.Stop()
	}
	if log := debugLog.Load(); log != nil {
		log.Debug(outcome, "broker", c.address, "api", r.api.Name(), "version", r.version, tookAttr(r.sent), detail)
	}
}
