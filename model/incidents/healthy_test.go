package incidents

import (
	"fmt"
	"time"
)

func steady(r *run) {
	r.begin()
	r.wait(90, 90)
	if r.Client == connect { // long enough to see two commits
		r.wait(connectCommitInterval, connectCommitInterval)
	}
}

func slowCommits(r *run) {
	interval := []float64{120, pick(r, 30.0, 60)}[r.variant]
	r.Params.Settings["auto.commit.interval.ms"] = fmt.Sprint(int(1000 * interval))
	r.startGroup()
	r.wait(interval, 1.3*interval) // a group that has been running has commits
	r.startWatch()
	time.Sleep(seconds(2*interval + 60))
}

// bursts sends more than the members can process for up to 30 s, twice, and lets them work it off.
func bursts(r *run) {
	rate := r.slowWork(1.3, 2.2) / float64(r.shareEvenly())
	r.Params.Rate = 1
	r.begin()
	for range 2 {
		length := r.between(10, 30)
		r.setRate(rate, r.partitions()...)
		time.Sleep(seconds(length))
		r.setRate(r.Params.Rate, r.partitions()...)
		r.noteOffsets()
		time.Sleep(seconds(1.6*(r.Params.Overload-1)*length + 30))
	}
}

func transactions(r *run) {
	r.Params.Producers, r.Params.TransactionS = 1, [2]float64{1, 24.5}
	r.readCommitted()
	r.begin()
	r.wait(120, 120)
}

// manyTransactions keeps some transaction open at all times, but none for the minute that Kafka allows by default.
func manyTransactions(r *run) {
	r.Params.Producers, r.Params.TransactionS = r.count(3, 6), [2]float64{35, 52}
	r.Params.Rate = pick(r, 0.2, 1)
	r.readCommitted()
	r.begin()
	r.wait(140, 140)
}

// cronRuns is how many runs of the job the watch sees.
const cronRuns = 4

// cron runs a job that joins, drains the topic and leaves.
func cron(r *run) {
	r.size(1, 3, 1)
	r.Params.Rate = pick(r, 0.2, 1)
	r.Params.Settings["auto.offset.reset"] = "earliest"
	period := time.Duration(r.count(55, 70)) * time.Second
	r.startTraffic()
	for n := range 1 + cronRuns {
		next := time.Now().Add(period)
		job := r.newMember()
		job.start()
		r.await(job.process+" to get partitions", 40, func(log journal) bool { return len(log.of(job.process).all("assigned")) > 0 })
		r.wait(3, 9)
		job.stop()
		r.noteOffsets()
		if n == 0 {
			r.wait(0, 20)
			r.startWatch()
		}
		if n == cronRuns {
			next = next.Add(-period / 2)
		}
		time.Sleep(time.Until(next))
	}
}

// scale adds members one by one, and later stops them, newest first.
func (r *run) scale(extra int, hold float64) {
	for range extra {
		r.newMember().start()
		r.wait(3, 20)
	}
	r.wait(hold, hold+15)
	for i := range extra {
		m := r.members[len(r.members)-1-i]
		if r.Params.Streams == "stay" {
			m.note("down")
		}
		m.stop()
		r.wait(3, 20)
	}
	r.wait(hold, hold)
}

func autoscaling(r *run) {
	members, extra := r.count(2, 3), r.count(1, 3)
	r.size(members, members+extra, r.count(1, 2))
	r.begin()
	r.scale(extra, 25)
}

func streams(r *run) {
	r.Params.Streams, r.Params.ClientIDs = []string{"stay", "leave"}[r.variant], "default"
	r.Params.RevokeMs, r.Params.WorkMs = 0, 0
	r.size(2, 4, 1)
	r.begin()
	r.wait(40, 40)
	r.scale(r.count(1, 2), 65)
}
