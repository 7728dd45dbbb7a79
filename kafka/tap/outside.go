package tap

import (
	"maps"
	"time"

	"partiscope/kafka/input"
)

const (
	// keptOutsiders is how many member ids are remembered before the silent ones go.
	keptOutsiders = 2048
	keptFinds     = 256
	// findWindow is how long before joining a client may have looked for its coordinator.
	findWindow = 5 * time.Second
)

// outsiders are the clients of the embedded broker that run elsewhere. The tap's
// lock guards them.
type outsiders struct {
	followed map[string]bool
	// byID lets a client be known again on a new connection.
	byID map[idInGroup]*client
	// finds has the last FindCoordinator of each client id. Any tool may send one, and
	// on a connection of its own, so it is reported only if that client id goes on to join.
	finds map[idInGroup]*call
}

type idInGroup struct{ group, id string }

func newOutsiders() outsiders {
	return outsiders{followed: map[string]bool{}, byID: map[idInGroup]*client{}, finds: map[idInGroup]*call{}}
}

// outsider finds the client that sent a request. It is nil for a tool that sets a
// group's offsets or removes its members.
func (s *stream) outsider(request *input.Wire) *client {
	t := s.tap
	joins := request.API == input.JoinGroup || request.API == input.ConsumerGroupHeartbeat && request.Generation == input.EpochJoin
	c := t.outside.byID[idInGroup{request.Group, request.MemberID}]
	if last := s.joining; joins && request.MemberID == "" && last != nil && last.group == request.Group && last.memberID == "" {
		c = last // it was refused, and tries again
	}
	switch {
	case c != nil && c.clientID != request.ClientID:
		return nil
	case c != nil:
		return c
	case !joins && (request.MemberID == "" || request.API == input.LeaveGroup):
		return nil
	}
	c = t.newClient(request.Group)
	c.clientID, c.memberID, c.instanceID, c.heardAt = request.ClientID, request.MemberID, request.InstanceID, t.sink.Now()
	t.outside.remember(c)
	if joins {
		s.joining = c
		sender := idInGroup{request.Group, request.ClientID}
		if find := t.outside.finds[sender]; find != nil && c.heardAt-find.answered < findWindow {
			c.reportCall(find)
		}
		delete(t.outside.finds, sender)
	}
	return c
}

func (o *outsiders) holdFind(c *call) {
	if len(o.finds) >= keptFinds {
		clear(o.finds)
	}
	o.finds[idInGroup{c.request.Group, c.request.ClientID}] = c
}

func (o *outsiders) remember(c *client) {
	key := idInGroup{c.group, c.memberID}
	if c.memberID == "" || o.byID[key] == c {
		return
	}
	// Each pass drops those silent for half as long as the one before, and the last drops them all.
	for silence := time.Minute; len(o.byID) >= keptOutsiders; silence = silence/2 - time.Second {
		maps.DeleteFunc(o.byID, func(_ idInGroup, old *client) bool { return silence < 0 || c.heardAt-old.heardAt > silence })
	}
	o.byID[key] = c
}
