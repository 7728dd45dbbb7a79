package tap

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
)

// maxPending bounds the unanswered requests that one connection remembers.
const maxPending = 32

// stream pairs the requests on one connection with their responses.
type stream struct {
	tap *Tap
	// member is nil at the broker's end, where ownClientID is to be left out.
	member      *client
	ownClientID string
	// joining is the outside client that last asked for a member id here.
	joining *client

	requests, responses splitter
	lost                atomic.Bool
	// answering is the call whose response is coming in.
	answering *call

	mu      sync.Mutex
	pending []*call
}

// call is a request and, in time, its response.
type call struct {
	correlation  int32
	key, version int16
	// client is nil for Metadata, and for an outside client's FindCoordinator.
	client            *client
	request, response *input.Wire
	sent, answered    time.Duration
	// told is set once the request has been fed.
	told bool
}

func newStream(t *Tap, member *client, ownClientID string) *stream {
	s := &stream{tap: t, member: member, ownClientID: ownClientID}
	s.requests = splitter{headLength: requestHead, wants: s.wantsRequest, handle: s.handleRequest, lost: &s.lost}
	s.responses = splitter{headLength: responseHead, wants: s.wantsResponse, handle: s.handleResponse, lost: &s.lost}
	return s
}

// giveUp lets the rest of the connection pass unread.
func (s *stream) giveUp() { s.lost.Store(true) }

func keyAndVersion(head []byte) (key kmsg.Key, version int16) {
	return kmsg.Key(binary.BigEndian.Uint16(head)), int16(binary.BigEndian.Uint16(head[2:]))
}

func (s *stream) wantsRequest(head []byte, size int) bool {
	switch key, version := keyAndVersion(head); key {
	case kmsg.SASLHandshake:
		if version == 0 {
			s.giveUp() // bare tokens follow, which could be taken for anything
		}
	case kmsg.Metadata:
		return version >= firstWithTopicIDs && size <= maxFrame
	case kmsg.FindCoordinator, kmsg.JoinGroup, kmsg.SyncGroup, kmsg.Heartbeat, kmsg.LeaveGroup, kmsg.OffsetCommit, kmsg.ConsumerGroupHeartbeat:
		return size <= maxFrame
	}
	return false
}

func (s *stream) handleRequest(head, rest []byte) {
	key, version := keyAndVersion(head)
	request, reader := key.Request(), kbin.Reader{Src: rest}
	clientID := orEmpty(reader.NullableString())
	if s.member == nil && clientID == s.ownClientID {
		s.giveUp()
		return
	}
	if version < 0 || version > request.MaxVersion() {
		return
	}
	if request.SetVersion(version); request.IsFlexible() {
		kmsg.SkipTags(&reader)
	}
	if !reader.Ok() || request.ReadFrom(reader.Src) != nil {
		return
	}
	c := &call{correlation: int32(binary.BigEndian.Uint32(head[4:])), key: key.Int16(), version: version}
	if metadata, ok := request.(*kmsg.MetadataRequest); ok {
		if s.tap.topics.lacks(metadata) {
			s.await(c)
		}
		return
	}
	if c.request = s.tap.topics.decodeRequest(request); c.request == nil {
		return
	}
	c.request.ClientID, c.request.Direction = clientID, input.Request
	if s.note(c) {
		s.await(c)
	}
}

// note gives a request to its client, and reports whether the response matters.
func (s *stream) note(c *call) bool {
	t := s.tap
	t.mu.Lock()
	defer t.mu.Unlock()
	c.sent, c.client = t.sink.Now(), s.member
	switch {
	case s.member != nil:
		if c.request.Group != s.member.group {
			return false
		}
	case !t.outside.followed[c.request.Group]:
		return false
	case c.request.API == input.FindCoordinator:
		return true
	default:
		if c.client = s.outsider(c.request); c.client == nil {
			return false
		}
	}
	c.client.request(c)
	return true
}

func (s *stream) await(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) == maxPending {
		s.pending = slices.Delete(s.pending, 0, 1)
	}
	s.pending = append(s.pending, c)
}

func (s *stream) wantsResponse(head []byte, size int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	correlation := int32(binary.BigEndian.Uint32(head))
	at := slices.IndexFunc(s.pending, func(c *call) bool { return c.correlation == correlation })
	if at < 0 {
		return false
	}
	s.answering = s.pending[at]
	s.pending = slices.Delete(s.pending, 0, at+1) // a broker answers in order
	return size <= maxFrame
}

func (s *stream) handleResponse(_, rest []byte) {
	t, c := s.tap, s.answering
	response, reader := kmsg.ResponseForKey(c.key), kbin.Reader{Src: rest}
	if response.SetVersion(c.version); response.IsFlexible() {
		kmsg.SkipTags(&reader)
	}
	if !reader.Ok() || response.ReadFrom(reader.Src) != nil {
		return
	}
	if metadata, ok := response.(*kmsg.MetadataResponse); ok {
		t.topics.learn(metadata)
		return
	}
	answer := t.topics.decodeResponse(response, c.request.Group)
	answer.API, answer.Direction = c.request.API, input.Response

	t.mu.Lock()
	defer t.mu.Unlock()
	if c.response, c.answered = answer, t.sink.Now(); c.client == nil {
		t.outside.holdFind(c)
		return
	}
	c.client.response(c)
	if s.member == nil {
		t.outside.remember(c.client)
	}
}

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
