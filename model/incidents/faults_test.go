package incidents

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// oldMembers are the first members in a drawn order.
func (r *run) oldMembers() []*member {
	old := slices.Clone(r.members[:r.Params.Members])
	r.rand.Shuffle(len(old), func(i, j int) { old[i], old[j] = old[j], old[i] })
	return old
}

func (r *run) successor(old *member) *member {
	m := r.newMember()
	if r.Params.SameIDs {
		m.clientID = old.clientID
	}
	return m
}

func surgeDeploy(r *run) { deploy(r, true) }
func stopDeploy(r *run)  { deploy(r, false) }

func deploy(r *run, surge bool) {
	r.Params.SameIDs = r.rand.IntN(3) == 0
	r.begin()
	r.fault(0, 0)
	for _, old := range r.oldMembers() {
		if surge {
			r.successor(old).start()
			r.wait(4, 12)
			old.stop()
			r.wait(1, 8)
		} else {
			old.stop()
			r.wait(2, 10)
			r.successor(old).start()
			r.wait(4, 12)
		}
	}
	r.wait(30, 30)
}

func staticDeploy(r *run) {
	r.Params.Static, r.Params.SameIDs = true, true
	members := r.count(2, 4)
	r.size(members, members, r.count(1, 2))
	r.begin()
	r.fault(0, 0)
	for _, m := range r.oldMembers() {
		r.Guilty = append(r.Guilty, m.process)
		m.note("down")
		m.stop()
		r.wait(25, 34)
		m.start()
		r.wait(8, 15)
	}
	r.wait(20, 20)
}

func migration(r *run) {
	r.Params.SameIDs = r.rand.IntN(3) == 0
	r.begin()
	r.fault(0, 0)
	for _, old := range r.oldMembers() {
		old.stop()
		r.wait(1, 6)
		m := r.successor(old)
		m.protocol = kip848
		m.start()
		r.wait(8, 30)
	}
	r.wait(25, 25)
}

// shrink stops a member that nothing replaces.
func shrink(r *run) {
	r.size(3, 3, 1)
	r.begin()
	r.fault(0, 0)
	pick(r, r.members...).stop()
	r.wait(100, 100)
}

// shortenPollInterval draws max.poll.interval.ms and a hang that outlasts it. It returns the hang in seconds.
func (r *run) shortenPollInterval() float64 {
	interval := 1000 * r.count(12, 40)
	r.Params.HangMs = interval + r.count(3000, 12000)
	r.Params.Settings["max.poll.interval.ms"] = fmt.Sprint(interval)
	if r.library().language == onJVM {
		r.Params.Settings["max.poll.records"] = pick(r, "10", "100", "500")
		return float64(r.Params.HangMs) / 1000
	}
	r.Params.Settings["enable.auto.offset.store"] = "false"
	if r.Protocol != kip848 { // librdkafka refuses a session that is longer than the poll interval
		r.Params.Settings["session.timeout.ms"] = fmt.Sprint(interval)
	}
	return float64(r.Params.HangMs) / 1000
}

// outlastHeartbeats draws a hang for KafkaJS, which has no poll interval, and sends no heartbeat while a handler runs.
func (r *run) outlastHeartbeats() float64 {
	hang := r.library().session + r.between(8, 15)
	r.Params.HangMs = int(1000 * hang)
	return hang
}

func slowMember(r *run) {
	drawHang := r.shortenPollInterval
	if r.Client == kafkajs {
		drawHang = r.outlastHeartbeats
	}
	hang := drawHang()
	r.Params.HangAfterMs = pick(r, 0, r.count(3000, 12000))
	r.begin()
	slow := pick(r, r.members...)
	r.Guilty = []string{slow.process}
	slow.tell("slow")
	r.fault(5, hang+10)
	returns := len(r.journal().all("resumed")) + 4
	r.await("four hangs", 4*(hang+40), func(log journal) bool { return len(log.all("resumed")) >= returns })
	r.wait(8, 8)
}

// slowWork draws the time for each message and an overload. It returns the rate that gives one member that overload.
func (r *run) slowWork(low, high float64) float64 {
	r.Params.WorkMs = r.count(12, 25)
	r.Params.Overload = math.Round(100*r.between(low, high)) / 100
	r.Params.Rate = float64(r.count(1, 2))
	return r.Params.Overload * 1000 / float64(r.Params.WorkMs)
}

// shareEvenly gives every member the same number of partitions, at least two, and returns that number.
func (r *run) shareEvenly() (each int) {
	r.Params.Traffic = pick(r, "steady", "poisson")
	for i := range r.Params.Topics {
		t := &r.Params.Topics[i]
		n := max(t.Partitions/r.Params.Members, 2)
		t.Partitions = n * r.Params.Members
		each += n
	}
	return each
}

func hotPartition(r *run) {
	rate := r.slowWork(1.4, 2.5)
	r.begin()
	r.Partitions = []string{pick(r, r.partitions()...)}
	r.setRate(rate, r.Partitions...)
	r.fault(15, 40)
	r.wait(125, 125)
}

func tooFewMembers(r *run) {
	rate := r.slowWork(1.3, 2) / float64(r.shareEvenly())
	r.begin()
	r.Partitions = r.partitions()
	r.setRate(rate, r.Partitions...)
	r.fault(15, 40)
	r.wait(125, 125)
}

// slowerProcessing makes each record take longer in every member, as a slow database does. The traffic stays as it was.
func slowerProcessing(r *run) {
	r.Params.WorkMs, r.Params.Rate, r.Params.Overload = r.count(3, 10), float64(r.count(1, 3)), float64(r.count(2, 5))
	inflow := float64(r.shareEvenly()) * r.Params.Rate
	r.begin()
	r.wait(20, 30)
	r.Partitions = r.partitions()
	for _, m := range r.members {
		m.tell("work", fmt.Sprintf("%.0f", 1000*r.Params.Overload/inflow))
	}
	r.fault(0, 0)
	r.wait(125, 125)
}

// abandonedTopic stops the only subscriber of the second topic. It reads that alone, or the first as well.
func abandonedTopic(r *run) {
	r.size(r.Params.Members, r.Params.Members, 2)
	both := r.rand.IntN(2) == 0
	r.begin(func(i int, m *member) {
		if i > 0 {
			m.topics = m.topics[:1]
		} else if !both {
			m.topics = m.topics[1:]
		}
	})
	r.Partitions = r.Params.Topics[1].partitions()
	r.fault(0, 0)
	r.members[0].stop()
	r.wait(75, 75)
}

func (r *run) readCommitted() {
	if r.Client != librdkafka && r.Client != kafkajs { // it is their default
		r.Params.Settings["isolation.level"] = "read_committed"
	}
}

func openTransaction(r *run) {
	r.readCommitted()
	r.begin()
	producer := r.newTransactionalProducer(r.Name)
	defer producer.Close()
	r.Partitions = pick(r, []string{pick(r, r.partitions()...)}, r.Params.Topics[0].partitions())
	r.check(producer.BeginTransaction())
	for _, p := range r.Partitions {
		sent, err := producer.ProduceSync(r.ctx, message(p, "undecided")).First()
		r.check(err)
		r.note(entry{What: "transaction", Text: "opened", Partitions: []string{p}, Offset: sent.Offset})
	}
	r.fault(10, 30)
	r.wait(100, 100)
	r.noteOffsets()
	r.check(producer.EndTransaction(r.ctx, kgo.TryAbort))
	r.note(entry{What: "transaction", Text: "aborted"})
	r.wait(15, 15)
}

// fenced gives two processes one instance id, and restarts whichever was fenced, as a supervisor would.
func fenced(r *run) {
	r.Params.Static = true
	r.begin()
	first, second := pick(r, r.members...), r.newMember()
	if second.instanceID = first.instanceID; r.Params.ClientIDs == "default" {
		second.clientID = first.clientID
	}
	r.Guilty, r.InstanceID = []string{first.process, second.process}, first.instanceID
	first.note("duplicate")
	second.note("duplicate")
	second.start()
	r.fault(4, 8)
	for end := time.Now().Add(70 * time.Second); time.Now().Before(end); first, second = second, first {
		r.await(first.process+" to be fenced", 60, first.closed)
		r.wait(1, 5)
		first.start()
	}
}
