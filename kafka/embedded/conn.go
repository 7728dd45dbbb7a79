package embedded

import (
	"net"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/frame"
	"partiscope/kafka/tap"
)

const (
	// maxRequestSize is well above Kafka's 1 MB limit on a batch.
	maxRequestSize = 64 << 20
	// maxResponseWait bounds how long the connection of a dead client is kept.
	maxResponseWait = 10 * time.Minute
)

type listener struct {
	net.Listener
	broker *Broker
	tap    *tap.Tap // or nil
}

func (l listener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if l.tap != nil {
		socket = l.tap.Accepted(socket, ownClientID)
	}
	return &conn{Conn: socket, broker: l.broker, hooks: map[int32]responseHook{}}, nil
}

// responseHook runs just before a response is sent, and returns the frame to send in its place.
type responseHook func(response []byte) []byte

// unchangedAfter makes a hook of something that leaves the response as it is.
func unchangedAfter(do func()) responseHook {
	return func(response []byte) []byte {
		do()
		return response
	}
}

// correcting makes a hook that decodes a response into message, and encodes it again if
// correct reports a change.
func correcting[M kmsg.Response](message M, correct func(M) (changed bool)) responseHook {
	return func(response []byte) []byte {
		if frame.DecodeResponse(response, message) != nil || !correct(message) {
			return response
		}
		return frame.EncodeResponse(frame.Correlation(response), message)
	}
}

// conn stands between a client and kfake, and corrects requests and responses as they pass.
type conn struct {
	net.Conn
	broker *Broker
	// unread is the rest of the request that kfake is reading.
	unread []byte
	// groupAnswered is closed when the latest JoinGroup or SyncGroup is answered. Only Read uses it.
	groupAnswered chan struct{}

	mu sync.Mutex
	// hooks are those of the unanswered requests, by correlation id.
	hooks map[int32]responseHook
}

func (c *conn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		request, err := frame.Read(c.Conn, maxRequestSize)
		if err == nil {
			request, err = c.intercept(request)
		}
		if err != nil {
			c.awaitGroupResponse()
			return 0, err
		}
		c.unread = request
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// awaitGroupResponse keeps the connection up until its group request is answered.
// kfake starts a member's session timer only on an answer that it could send,
// so a newcomer killed while joining would otherwise stay for ever.
func (c *conn) awaitGroupResponse() {
	if c.groupAnswered == nil {
		return
	}
	select {
	case <-c.groupAnswered:
	case <-c.broker.ctx.Done():
	case <-time.After(maxResponseWait):
	}
}

// intercept returns the frame to pass on to kfake, and sets the hook for its response.
func (c *conn) intercept(original []byte) ([]byte, error) {
	request, err := frame.ParseRequest(original)
	if err != nil || request.ClientID == ownClientID {
		return original, err // kfake would panic on a bad header
	}
	var hook responseHook
	changed, b := false, c.broker
	switch message := request.Message.(type) {
	case *kmsg.JoinGroupRequest:
		if err := request.Decode(); err != nil {
			return nil, err
		}
		changed, hook = c.interceptJoin(message, request.ClientID)
	case *kmsg.SyncGroupRequest:
		answered := make(chan struct{})
		c.groupAnswered, hook = answered, unchangedAfter(func() { close(answered) })
	case *kmsg.ConsumerGroupHeartbeatRequest:
		if err := request.Decode(); err != nil {
			return nil, err
		}
		changed, hook = b.consumer.interceptHeartbeat(message)
	case *kmsg.ConsumerGroupDescribeRequest:
		hook = correcting(&kmsg.ConsumerGroupDescribeResponse{Version: message.Version}, b.consumer.completeDescription)
	case *kmsg.ShareFetchRequest:
		hook = correcting(&kmsg.ShareFetchResponse{Version: message.Version}, b.share.addSurvivingRecords)
	case *kmsg.ShareGroupDescribeRequest:
		hook = unchangedAfter(b.share.membership.lock())
	case *kmsg.CreateTopicsRequest, *kmsg.CreatePartitionsRequest:
		hook = unchangedAfter(func() { b.share.topicsGrew.Store(true) })
	}
	if hook != nil {
		c.mu.Lock()
		c.hooks[request.Correlation] = hook
		c.mu.Unlock()
	}
	if changed {
		return request.Encode(), nil
	}
	return original, nil
}

func (c *conn) interceptJoin(request *kmsg.JoinGroupRequest, clientID string) (changed bool, hook responseHook) {
	b := c.broker
	if b.consumer.has(request.Group) {
		// kfake would let a classic member into a KIP-848 group, and both kinds would own
		// everything. With no protocol type, it answers INCONSISTENT_GROUP_PROTOCOL.
		request.ProtocolType = ""
		return true, nil
	}
	changed = b.classic.reuseStaticMetadata(request)
	join := &pendingJoin{request: request, clientID: clientID, since: time.Now(), answered: make(chan struct{})}
	c.groupAnswered = join.answered
	b.classic.setPending(c, join)
	nameOneLeader := correcting(&kmsg.JoinGroupResponse{Version: request.Version}, func(response *kmsg.JoinGroupResponse) bool {
		return b.leaders.nameOne(request, response)
	})
	return changed, func(response []byte) []byte {
		close(join.answered)
		return nameOneLeader(response)
	}
}

// Write takes one whole response, which is how kfake writes them.
func (c *conn) Write(response []byte) (int, error) {
	correlation, sent := frame.Correlation(response), response
	c.mu.Lock()
	hook := c.hooks[correlation]
	delete(c.hooks, correlation)
	c.mu.Unlock()
	if hook != nil {
		sent = hook(response)
	}
	if _, err := c.Conn.Write(sent); err != nil {
		return 0, err
	}
	return len(response), nil
}

func (c *conn) Close() error {
	c.broker.classic.forget(c)
	return c.Conn.Close()
}

func stringOrEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
