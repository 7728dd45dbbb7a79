package grouptest

import (
	"math"
	"math/rand/v2"
	"time"
)

// Transactions is how the producers use transactions. With no Producers they use none.
type Transactions struct {
	Producers int
	// Each producer keeps one open for Length, and begins the next after Gap.
	Length, Gap time.Duration
	// Aborted is the share that end in an abort.
	Aborted float64
}

// producers write the topics.
type producers struct {
	world *world
	dice  *rand.Rand
	// rates are in records a second, by partition.
	rates []float64
	// due is how much of a record's worth of time is left until each partition's next.
	due     []float64
	senders []sender
}

// sender is one transactional producer.
type sender struct {
	open *transaction
	// until is when it next begins or ends a transaction.
	until time.Duration
}

func newProducers(w *world) producers {
	ps := producers{world: w, dice: rand.New(rand.NewPCG(w.Seed, 2))}
	for range w.partitions {
		ps.rates, ps.due = append(ps.rates, w.Rate/float64(len(w.partitions))), append(ps.due, ps.dice.Float64())
	}
	for range w.Transactions.Producers {
		ps.senders = append(ps.senders, sender{until: between(ps.dice, 0, w.Transactions.Length)})
	}
	return ps
}

func (ps *producers) scale(factor float64) {
	for i := range ps.rates {
		ps.rates[i] *= factor
	}
}

func (ps *producers) send() {
	w := ps.world
	for i := range ps.senders {
		ps.turn(&ps.senders[i])
	}
	for i, p := range w.partitions {
		records := ps.arrivals(i)
		switch {
		case records == 0:
		case len(ps.senders) == 0:
			p.write(w.now, records, nil)
		default:
			// A producer has nothing to send between its transactions.
			if open := ps.senders[ps.dice.IntN(len(ps.senders))].open; open != nil {
				p.write(w.now, records, open)
			}
		}
	}
}

func (ps *producers) turn(s *sender) {
	now, use := ps.world.now, ps.world.Transactions
	if s.open != nil && now >= s.until {
		s.open.aborted = ps.dice.Float64() < use.Aborted
		s.open.finish(now)
		s.open, s.until = nil, now+use.Gap
	}
	if s.open == nil && now >= s.until {
		s.open, s.until = &transaction{}, now+use.Length
	}
}

// arrivals counts a partition's records in this tick: evenly spaced, or a Poisson process.
func (ps *producers) arrivals(i int) (records int64) {
	const manyRecords = 10 // enough for the normal distribution to stand in
	mean := ps.rates[i] * (float64(tick) / float64(time.Second))
	if ps.world.Random && mean > manyRecords {
		return int64(max(0, math.Round(mean+ps.dice.NormFloat64()*math.Sqrt(mean))))
	}
	if ps.due[i] -= mean; ps.due[i] > 0 {
		return 0
	}
	if !ps.world.Random {
		records = int64(-ps.due[i]) + 1
		ps.due[i] += float64(records)
		return records
	}
	for ; ps.due[i] <= 0; records++ {
		ps.due[i] += ps.dice.ExpFloat64()
	}
	return records
}
