package lab

import (
	"net"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/frame"
)

// memberIDConn is a member's connection, off which its member id is read. Neither client
// library tells that id before the first assignment, and a member can be killed sooner.
type memberIDConn struct {
	net.Conn
	mu       sync.Mutex
	requests frame.Splitter
}

// withMemberIDs calls note with the id in each request that joins or stays in a group,
// before the broker can see that request.
func withMemberIDs(conn net.Conn, note func(memberID string)) net.Conn {
	wants := func(head frame.Head) bool {
		switch head.Key {
		case kmsg.JoinGroup, kmsg.SyncGroup, kmsg.ConsumerGroupHeartbeat, kmsg.ShareGroupHeartbeat:
			return true
		}
		return false
	}
	ended := func(_ frame.Head, bytes []byte) {
		request, err := frame.ParseRequest(bytes)
		if err != nil || request.Decode() != nil {
			return
		}
		switch message := request.Message.(type) {
		case *kmsg.JoinGroupRequest:
			note(message.MemberID)
		case *kmsg.SyncGroupRequest:
			note(message.MemberID)
		case *kmsg.ConsumerGroupHeartbeatRequest:
			note(message.MemberID)
		case *kmsg.ShareGroupHeartbeatRequest:
			note(message.MemberID)
		}
	}
	return &memberIDConn{Conn: conn, requests: frame.Splitter{Requests: true, Wants: wants, Ended: ended}}
}

func (c *memberIDConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	c.requests.Take(p)
	c.mu.Unlock()
	return c.Conn.Write(p)
}
