package incidents

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// tick is the time between a group's sends. Each one wakes every consumer, so a shorter one costs much CPU.
const tick = 400 * time.Millisecond

// traffic is what is sent to one group's partitions, which are named TOPIC:NUMBER.
type traffic struct {
	mu    sync.Mutex
	rand  *rand.Rand
	rates map[string]float64
	// due is how many seconds' worth of traffic at a rate of 1 remain before a partition's next message.
	due  map[string]float64
	ends map[string]int64
}

func (s *stage) newProducer(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(strings.Split(s.broker, ",")...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(50*time.Millisecond), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.MetadataMinAge(500*time.Millisecond), kgo.UnknownTopicRetries(-1))...)
}

func (t topic) partitions() (names []string) {
	for i := range t.Partitions {
		names = append(names, fmt.Sprint(t.Name, ":", i))
	}
	return names
}

func (r *run) partitions() (names []string) {
	for _, t := range r.Params.Topics {
		names = append(names, t.partitions()...)
	}
	return names
}

func message(partition, value string) *kgo.Record {
	name, number, _ := strings.Cut(partition, ":")
	n, _ := strconv.Atoi(number)
	return &kgo.Record{Topic: name, Partition: int32(n), Key: []byte(number), Value: []byte(value)}
}

func (r *run) startTraffic() {
	request := kmsg.NewPtrCreateTopicsRequest()
	for _, t := range r.Params.Topics {
		create := kmsg.NewCreateTopicsRequestTopic()
		create.Topic, create.NumPartitions, create.ReplicationFactor = t.Name, int32(t.Partitions), -1
		request.Topics = append(request.Topics, create)
	}
	reply, err := request.RequestWith(r.ctx, r.stage.producer)
	r.check(err)
	for _, t := range reply.Topics {
		r.check(kerr.ErrorForCode(t.ErrorCode))
	}
	r.traffic = &traffic{
		rand: random(r.Name + " traffic"), rates: map[string]float64{}, due: map[string]float64{}, ends: map[string]int64{},
	}
	var firsts []*kgo.Record
	for _, p := range r.partitions() {
		r.traffic.rates[p] = r.Params.Rate
		if r.Params.Traffic == "uneven" {
			r.traffic.rates[p] *= pick(r, 0.2, 0.3, 0.5, 1, 1, 3)
		}
		if r.Params.Traffic == "poisson" {
			r.traffic.due[p] = r.traffic.rand.ExpFloat64()
		}
		firsts = append(firsts, message(p, "first"))
	}
	// The first record shows that a partition is ready for consumers.
	r.check(r.stage.producer.ProduceSync(r.ctx, firsts...).FirstErr())
	if r.Params.Producers == 0 {
		r.background.Go(func() { r.send(r.stage.producer, time.Hour) })
	}
	for n := range r.Params.Producers {
		id := fmt.Sprint(r.Name, "-", n)
		producer := r.newTransactionalProducer(id)
		r.background.Go(func() { r.sendTransactions(id, producer) })
	}
}

// send produces at the present rates for a while, or until the run ends.
func (r *run) send(producer *kgo.Client, length time.Duration) {
	t, began := r.traffic, time.Now()
	for last := began; r.ctx.Err() == nil && time.Since(began) < length; {
		time.Sleep(tick)
		passed := time.Since(last)
		last = last.Add(passed)
		ownShare := passed / time.Duration(max(r.Params.Producers, 1))
		for _, p := range r.partitions() {
			for range t.take(p, ownShare, r.Params.Traffic == "steady") {
				producer.Produce(r.ctx, message(p, "an ordinary message of a modest size"), func(sent *kgo.Record, err error) {
					if err == nil {
						t.mu.Lock()
						defer t.mu.Unlock()
						t.ends[p] = max(t.ends[p], sent.Offset+1)
					}
				})
			}
		}
	}
}

// take counts the messages that have fallen due, at even intervals or as a Poisson process.
func (t *traffic) take(partition string, passed time.Duration, even bool) (n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.due[partition] -= t.rates[partition] * passed.Seconds(); t.due[partition] < 0; n++ {
		if even {
			t.due[partition]++
		} else {
			t.due[partition] += t.rand.ExpFloat64()
		}
	}
	return n
}

func (r *run) setRate(rate float64, partitions ...string) {
	r.note(entry{What: "rate", Partitions: partitions, Text: fmt.Sprintf("%.1f a second each", rate)})
	r.traffic.mu.Lock()
	defer r.traffic.mu.Unlock()
	for _, p := range partitions {
		r.traffic.rates[p] = rate
	}
}

func (r *run) newTransactionalProducer(id string) *kgo.Client {
	producer, err := r.stage.newProducer(kgo.TransactionalID(id), kgo.TransactionTimeout(5*time.Minute))
	r.check(err)
	return producer
}

// sendTransactions sends one producer's share of the traffic in transactions, and aborts every third.
func (r *run) sendTransactions(id string, producer *kgo.Client) {
	defer producer.Close()
	lengths, shortest, longest := random(id), r.Params.TransactionS[0], r.Params.TransactionS[1]
	for n := 1; ; n++ {
		outcome, commit := "committed", kgo.TryCommit
		if n%3 == 0 {
			outcome, commit = "aborted", kgo.TryAbort
		}
		length := shortest + (longest-shortest)*lengths.Float64()
		if n == 1 { // so that the producers are out of step
			length *= lengths.Float64()
		}
		err := producer.BeginTransaction()
		if err == nil {
			r.send(producer, seconds(length))
			err = producer.Flush(r.ctx)
		}
		if err == nil {
			err = producer.EndTransaction(r.ctx, commit)
		}
		if err != nil {
			r.note(entry{What: "failed", Text: err.Error()})
			return
		}
		r.note(entry{What: "transaction", Text: outcome})
	}
}

// noteOffsets logs commits and lags as read without partiscope, to show later that the fault did happen.
func (r *run) noteOffsets() entry {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = r.Name
	reply, err := request.RequestWith(r.ctx, r.stage.producer)
	r.check(err)
	r.check(kerr.ErrorForCode(reply.ErrorCode))
	e := entry{What: "offsets", Commits: map[string]int64{}, Lags: map[string]int64{}}
	r.traffic.mu.Lock()
	defer r.traffic.mu.Unlock()
	for _, t := range reply.Topics {
		for _, p := range t.Partitions {
			name := fmt.Sprint(t.Topic, ":", p.Partition)
			e.Commits[name], e.Lags[name] = p.Offset, max(r.traffic.ends[name]-p.Offset, 0)
		}
	}
	r.note(e)
	return e
}
