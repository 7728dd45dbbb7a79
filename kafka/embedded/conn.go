package embedded

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/tap"
)

const (
	// maxRequestSize is well above Kafka's 1 MB limit on a batch. The first
	// bytes of HTTP or TLS read as a far larger size.
	maxRequestSize = 64 << 20
	// maxResponseWait bounds how long the connection of a dead client is kept.
	maxResponseWait = 10 * time.Minute
)

var errNotKafka = errors.New("not a Kafka request")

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
	c := &conn{Conn: socket, broker: l.broker}
	l.broker.mu.Lock()
	defer l.broker.mu.Unlock()
	l.broker.conns[c] = struct{}{}
	return c, nil
}

// conn stands between a client and kfake, and sees each request first.
type conn struct {
	net.Conn
	broker *Broker
	unread []byte
	// waiting is the JoinGroup or SyncGroup that has no answer yet.
	waiting atomic.Pointer[groupRequest]
	// describing has the version of each unanswered ConsumerGroupDescribe, and
	// fetching that of each ShareFetch, by correlation id.
	describing, fetching sync.Map
	// whenAnswered has what to do on answering a request, such as to release the
	// membership lock, by correlation id.
	whenAnswered sync.Map
	// farewells has Kafka's answer to each unanswered leave of a static member that
	// kfake was not told of, by correlation id.
	farewells sync.Map
}

// groupRequest is a request that the coordinator may answer late.
type groupRequest struct {
	correlation int32
	clientID    string
	join        *kmsg.JoinGroupRequest // nil for a SyncGroup
	since       time.Time
	answered    chan struct{}
}

func (c *conn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		frame, err := c.readFrame()
		if err == nil {
			frame, err = c.inspect(frame)
		}
		if err != nil {
			c.awaitGroupResponse()
			return 0, err
		}
		c.unread = frame
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// awaitGroupResponse keeps the connection up until its group request is answered.
// kfake starts a member's session timer only on an answer that it could send,
// so a newcomer killed while joining would otherwise stay for ever.
func (c *conn) awaitGroupResponse() {
	if request := c.waiting.Load(); request != nil {
		select {
		case <-request.answered:
		case <-c.broker.ctx.Done():
		case <-time.After(maxResponseWait):
		}
	}
}

func (c *conn) readFrame() ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(c.Conn, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > maxRequestSize {
		return nil, errNotKafka
	}
	frame := make([]byte, 4+size)
	copy(frame, prefix[:])
	_, err := io.ReadFull(c.Conn, frame[4:])
	return frame, err
}

// inspect notes the group requests, and returns the frame to pass on.
func (c *conn) inspect(frame []byte) ([]byte, error) {
	reader := kbin.Reader{Src: frame[4:]}
	request := kmsg.RequestForKey(reader.Int16())
	version, correlation, clientID := reader.Int16(), reader.Int32(), stringOrEmpty(reader.NullableString())
	if request == nil || !reader.Ok() {
		return nil, errNotKafka // kfake would panic
	}
	if clientID == ownClientID {
		return frame, nil
	}
	request.SetVersion(version)
	if request.IsFlexible() {
		kmsg.SkipTags(&reader)
	}
	waiting := func(join *kmsg.JoinGroupRequest) {
		c.waiting.Store(&groupRequest{correlation, clientID, join, time.Now(), make(chan struct{})})
	}
	rewritten := func() []byte {
		return kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID)).AppendRequest(nil, request, correlation)
	}
	switch request := request.(type) {
	case *kmsg.ConsumerGroupDescribeRequest:
		c.describing.Store(correlation, version)
	case *kmsg.ShareFetchRequest:
		c.fetching.Store(correlation, version)
	case *kmsg.ShareGroupDescribeRequest:
		c.whenAnswered.Store(correlation, c.broker.lockMembership())
	case *kmsg.CreateTopicsRequest, *kmsg.CreatePartitionsRequest:
		c.whenAnswered.Store(correlation, func() { c.broker.topicsGrew.Store(true) })
	case *kmsg.SyncGroupRequest:
		waiting(nil)
	case *kmsg.JoinGroupRequest:
		if err := request.ReadFrom(reader.Src); err != nil {
			return nil, err
		}
		if c.broker.isConsumerGroup(request.Group) {
			// kfake would let a classic member into a KIP-848 group, and both
			// kinds would own everything. With no protocol type, it answers
			// INCONSISTENT_GROUP_PROTOCOL.
			request.ProtocolType = ""
			return rewritten(), nil
		}
		waiting(request)
		if c.broker.reuseStaticMetadata(request) {
			return rewritten(), nil
		}
	case *kmsg.ConsumerGroupHeartbeatRequest:
		if err := request.ReadFrom(reader.Src); err != nil {
			return nil, err
		}
		if request.MemberEpoch == epochJoin || request.MemberEpoch == epochLeave {
			c.whenAnswered.Store(correlation, c.broker.lockMembership())
		}
		id := request.MemberID
		if c.broker.noteHeartbeat(request) {
			c.farewells.Store(correlation, &kmsg.ConsumerGroupHeartbeatResponse{Version: version, MemberID: &id, MemberEpoch: epochAway})
			return rewritten(), nil
		}
	}
	return frame, nil
}

// Write takes one whole response, which is how kfake writes them.
func (c *conn) Write(response []byte) (int, error) {
	correlation := int32(binary.BigEndian.Uint32(response[4:]))
	request := c.waiting.Load()
	if request != nil && request.correlation == correlation && c.waiting.CompareAndSwap(request, nil) {
		close(request.answered)
	}
	if do, ok := c.whenAnswered.LoadAndDelete(correlation); ok {
		do.(func())()
	}
	frame := response
	if request != nil && request.correlation == correlation && request.join != nil {
		frame = c.broker.withOneLeader(response, request.join)
	}
	if version, ok := c.describing.LoadAndDelete(correlation); ok {
		frame = c.broker.completeDescription(response, version.(int16))
	}
	if version, ok := c.fetching.LoadAndDelete(correlation); ok {
		frame = c.broker.withSurvivingRecords(response, version.(int16))
	}
	if farewell, ok := c.farewells.LoadAndDelete(correlation); ok {
		frame = withBody(response, farewell.(kmsg.Response))
	}
	if _, err := c.Conn.Write(frame); err != nil {
		return 0, err
	}
	return len(response), nil
}

func (c *conn) Close() error {
	c.broker.mu.Lock()
	delete(c.broker.conns, c)
	c.broker.mu.Unlock()
	return c.Conn.Close()
}

func stringOrEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
