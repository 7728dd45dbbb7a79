package verdict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/input"
)

// randomGroup does things in any order, with no regard for what a broker would allow.
type randomGroup struct {
	*watched
	dice  *rand.Rand
	group Group
	lives int
	hung  map[int]bool
}

func (g *randomGroup) change() {
	members, log := g.group.Members, &g.logs[g.dice.IntN(len(g.logs))]
	pick := g.dice.IntN(max(len(members), 1))
	switch action := g.dice.IntN(60); {
	case action == 0 || len(members) == 0 && action < 10:
		g.lives++
		name := fmt.Sprint("m", g.lives)
		g.group.Members = append(g.group.Members, Member{Key: g.lives, Label: name, ID: name, ClientID: name, Topics: []string{"t"}})
	case len(members) == 0:
	case action == 1:
		g.group.Members = slices.Delete(members, pick, pick+1)
	case action == 2:
		g.hung[members[pick].Key] = !g.hung[members[pick].Key]
	case action == 3:
		members[pick].InstanceID, members[pick].ID = "static", members[pick].ID+"'"
	case action == 4 && g.group.KIP848:
		members[pick].Awaited = time.Duration(g.dice.IntN(2)) * g.now
	case action == 4:
		g.group.Stage, g.group.StateSince = Stage(g.dice.IntN(3)), g.now
	case action == 5:
		g.Trouble(g.now, g.dice.IntN(2) == 0)
	case action == 6:
		*[]*int64{&log.Committed, &log.Stable, &log.End}[g.dice.IntN(3)] = Unknown
	case action == 7:
		*[]*int64{&log.Start, &log.Stable}[g.dice.IntN(2)] = log.End
	}
}

func (g *randomGroup) step(rate int64) []Finding {
	g.now += time.Duration(1+g.dice.IntN(3)) * time.Second
	g.change()
	for i := range g.logs {
		log, owner := &g.logs[i], 0
		if n := len(g.group.Members); n > 0 {
			owner = g.group.Members[i%n].Key
		}
		if owner != 0 && owner != log.Owner {
			g.Assign(g.now, log.TopicPartition, owner)
		}
		log.Owner, log.End = owner, log.End+rate
		if owner != 0 && !g.hung[owner] {
			log.Committed = log.End
		}
	}
	described := g.group
	described.Members, described.Rebalancing = slices.Clone(described.Members), described.Stage != Running
	g.Describe(g.now, described)
	listed := g.logs[:len(g.logs)-oneIf(g.dice.IntN(50) == 0)]
	return g.Read(g.now, Readings{Asked: g.now, All: true, Each: slices.Values(listed)}).Raised
}

func TestAnyInputsGiveWholeFindingsThatNeverGetMilder(t *testing.T) {
	for seed := range uint64(300) {
		dice := rand.New(rand.NewPCG(seed, 0))
		g := randomGroup{watched: watch(2, 4), dice: dice, lives: 2, hung: map[int]bool{}}
		g.group = Group{Name: "g", Broker: "b:1", State: input.StateStable, Consumes: true, KIP848: seed%3 == 0, Share: seed%15 == 1}
		g.group.Assignor = []string{"range", "stream"}[dice.IntN(2)]
		rate, worst := 5*dice.Int64N(3), map[int]Severity{}
		for range 300 {
			for _, f := range g.step(rate) {
				garbled := strings.Contains(f.Title+f.Evidence+f.Advice, "%!")
				if f.Title == "" || f.Evidence == "" || f.Advice == "" || garbled || f.Severity < worst[f.ID] {
					t.Fatalf("seed %d: %+v", seed, f)
				}
				worst[f.ID] = f.Severity
			}
		}
	}
}
