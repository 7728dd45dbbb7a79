package gate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/gate"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// drawn is a settled group with random sizes and timings, read once a second.
type drawn struct {
	protocol                        input.Protocol
	members, partitions             int
	rate                            float64 // messages a second, over all partitions
	session, commitEvery, stableFor time.Duration
	// sharesAll gives every partition to every member of a share group.
	sharesAll bool
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func draw(r *rand.Rand) drawn {
	d := drawn{
		protocol: pick(r, input.Classic, input.Consumer, input.ShareProtocol),
		members:  pick(r, 1, 2, 5), partitions: pick(r, 1, 5, 12, 96), rate: pick(r, 0, 0.05, 1, 10, 500),
		session:     pick(r, 6*second, 10*second, 30*second, 45*second),
		commitEvery: pick(r, second, 5*second, 15*second), stableFor: pick(r, 0, 0, 3*second, 15*second, time.Minute),
	}
	d.sharesAll = d.protocol == input.ShareProtocol && r.IntN(3) == 0
	return d
}

// passesAt is when the gate opens, or zero if it has not by the end. The first dead
// members stop at diedAt, and stay listed.
func (d drawn) passesAt(r *rand.Rand, dead int, diedAt, end time.Duration) time.Duration {
	poll := input.Poll{Group: "g", State: input.StateStable, Protocol: d.protocol, ProtocolType: "consumer", Assignor: "range"}
	if d.protocol == input.ShareProtocol {
		poll.Protocol, poll.ProtocolType = "", input.TypeShare
	}
	logs := make([]input.PartitionOffsets, d.partitions)
	for i := range d.members {
		m := member(fmt.Sprint("m", i))
		for p := range int32(d.partitions) {
			if logs[p] = log("t", p, 100, 100); d.sharesAll || int(p)%d.members == i {
				m.Assigned["t"] = append(m.Assigned["t"], p)
			}
		}
		if d.protocol != input.Classic {
			poll.Epoch, poll.AssignmentEpoch, m.Epoch = 4, 4, 4
		}
		if d.protocol == input.Consumer {
			m.Target = m.Assigned
		}
		poll.Members = append(poll.Members, m)
	}
	arrive := func() {
		for range int(d.rate/2 + r.Float64()) {
			logs[r.IntN(len(logs))].End.N++
		}
	}

	var state group.State
	judge, phases := gate.Gate{Conditions: gate.Conditions{StableFor: d.stableFor}}, r.Perm(20)
	state.Apply(input.Timed{Input: &input.Setup{Group: "g", Interval: second, OffsetsInterval: second}})
	for now := second; now <= end; now += second {
		arrive()
		for i, m := range poll.Members {
			if (i >= dead || now <= diedAt) && (now+time.Duration(phases[i])*second)%d.commitEvery == 0 {
				for _, p := range m.Assigned["t"] {
					logs[p].Committed = logs[p].End
				}
			}
		}
		// A share group's lag is taken before the ends are read, and its start offset trails.
		for p := range logs {
			logs[p].Share = input.ShareOffsets{}
			if d.protocol == input.ShareProtocol {
				logs[p].Share = input.ShareOffsets{Listed: true, Lag: input.Known(logs[p].End.N - logs[p].Committed.N)}
			}
		}
		arrive()
		read := slices.Clone(logs)
		for p := range read {
			if read[p].Share.Listed {
				read[p].Committed = input.Known(100)
			}
		}
		asked := poll
		asked.Asked = now
		state.Apply(input.Timed{At: now, Input: &asked})
		state.Apply(input.Timed{At: now, Input: &input.Offsets{Group: "g", Asked: now, Partitions: read}})
		if judge.Check(&state, now).Ready() {
			return now
		}
	}
	return 0
}

func TestNoGroupPassesWithAMemberThatDiedBeforeTheCountEnded(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		d := draw(r)
		dead, diedAt := pick(r, 1, d.members), time.Duration(r.Int64N(int64(d.stableFor+second)))
		if at := d.passesAt(r, dead, diedAt, diedAt+d.session+second); at > 0 {
			t.Errorf("seed %d: %+v passed at %s, with %d dead since %s", seed, d, at, dead, diedAt)
		}
	}
}

func TestEveryHealthyGroupPasses(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		d := draw(r)
		// The first poll is at 1 s, and an acknowledgement shows within two more readings.
		limit := d.stableFor + d.commitEvery + 3*second
		if busy := d.rate == 500 && d.partitions >= d.members && !d.sharesAll; !busy {
			limit += 47*second + d.commitEvery
		}
		if d.passesAt(r, 0, 0, limit) == 0 {
			t.Errorf("seed %d: %+v had not passed after %s", seed, d, limit)
		}
	}
}
