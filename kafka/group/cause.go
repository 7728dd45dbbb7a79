package group

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// CauseKind is a reason for a rebalance, in the words shown to the user.
type CauseKind string

// The reasons for a rebalance.
const (
	CauseJoined   CauseKind = "joined"
	CauseLeft     CauseKind = "left"
	CauseTimedOut CauseKind = "timed out"
	CauseEvicted  CauseKind = "was evicted"
	// CauseVanished is all that can be known of a departure from outside.
	CauseVanished     CauseKind = "left or timed out"
	CauseRestarted    CauseKind = "restarted"
	CauseSubscription CauseKind = "changed subscription"
	CausePartitions   CauseKind = "gained partitions"
	CauseMode         CauseKind = "mode"
)

// Cause is one thing that set a rebalance off or prolonged it.
type Cause struct {
	Kind CauseKind
	// Name is a member's label, a topic or a mode.
	Name     string
	ClientID string
	at       time.Duration
}

// restartEcho is how soon a rebalance must follow a static member's return to
// be blamed on it.
const restartEcho = 2 * time.Second

func causeBy(kind CauseKind, m *Member) Cause {
	return Cause{Kind: kind, Name: m.Label, ClientID: m.ClientID}
}

// expect notes something that may set a rebalance off, in case one follows.
func (g *Group) expect(cause Cause) {
	cause.at = g.now()
	if open := g.Open(); open != nil {
		open.blame(cause)
		return
	}
	g.pending = append(without(g.pending, func(c Cause) bool { return c.same(cause) || c.expired(g.now()) }), cause)
}

func (c Cause) same(other Cause) bool { return c.Kind == other.Kind && c.Name == other.Name }

func (c Cause) expired(now time.Duration) bool {
	return c.Kind == CauseRestarted && now-c.at > restartEcho
}

func (r *Rebalance) blame(cause Cause) {
	if cause.Kind == CauseMode {
		r.Causes = without(r.Causes, func(c Cause) bool { return c.Kind == CauseMode })
	}
	if len(r.Causes) < keptCauses && !slices.ContainsFunc(r.Causes, cause.same) {
		r.Causes = append(r.Causes, cause)
	}
}

// Trigger says what set the rebalance off, such as "B joined".
func (r *Rebalance) Trigger() string {
	var kinds []CauseKind
	names := map[CauseKind][]string{}
	for _, c := range r.Causes {
		if c.Kind == CauseMode {
			return "mode changed to " + c.Name // and so everyone left and joined
		}
		if names[c.Kind] == nil {
			kinds = append(kinds, c.Kind)
		}
		names[c.Kind] = append(names[c.Kind], c.Name)
	}
	if len(kinds) == 0 {
		return "cause not visible"
	}
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		verb := string(kind)
		if kind == CauseEvicted && len(names[kind]) > 1 {
			verb = "were evicted"
		}
		noun := "members"
		if kind == CausePartitions {
			noun = "topics"
		}
		slices.SortFunc(names[kind], func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		parts[i] = Names(names[kind], noun) + " " + verb
	}
	return strings.Join(parts, ", ")
}

// Names joins a few names as "A, B and C", and counts more as "12 members".
func Names(names []string, plural string) string {
	switch n := len(names); {
	case n > 3:
		return fmt.Sprintf("%d %s", n, plural)
	case n > 1:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}
