package incidents

import "time"

// This file stages what members do with a record that they cannot process.

// sendPoison writes the record to a drawn partition, which becomes the one that a finding must name.
func (r *run) sendPoison() {
	r.Partitions = []string{pick(r, r.partitions()...)}
	sent, err := r.stage.producer.ProduceSync(r.ctx, message(r.Partitions[0], "poison")).First()
	r.check(err)
	r.note(entry{What: "poison", Partitions: r.Partitions, Offset: sent.Offset})
}

// stallFor lets a poison stand, and notes the commit that a finding must give. A late watch starts in the first half.
func (r *run) stallFor(length float64) {
	r.sendPoison()
	r.fault(5, length/2)
	time.Sleep(seconds(length))
	r.Offset = new(r.noteOffsets().Commits[r.Partitions[0]])
}

// poison hangs each owner in turn for longer than its poll interval.
func poison(r *run) {
	hang := r.shortenPollInterval()
	if r.Client == librdkafka && r.Protocol == kip848 {
		// It leaves only when it next polls, and is back within milliseconds, so the poison would never pass on.
		r.Params.ReopenMs = r.count(7000, 12000)
	}
	r.begin()
	r.stallFor(max(3.5*hang, 100))
}

// poisonFailsTasks fails each of a Connect sink's tasks in turn, which leaves the group empty.
func poisonFailsTasks(r *run) {
	r.Params.OnPoison = "throw"
	members := r.count(2, 4)
	r.size(members, members, 1)
	r.begin()
	r.stallFor(90)
}

// poisonThrows makes a KafkaJS handler throw. The consumer retries five times, leaves the group and starts again.
func poisonThrows(r *run) {
	r.Params.OnPoison = "throw"
	r.begin()
	r.stallFor(110)
}

// undecodable makes the deserializer throw at every poll, for well over a session. The member stays in the group.
func undecodable(r *run) {
	r.Params.OnPoison = "undecodable"
	r.begin()
	r.stallFor(120)
}

// pausedPartition has a consumer pause one partition for good, and go on with its others.
func pausedPartition(r *run) {
	r.Params.OnPoison = "pause"
	r.begin()
	r.stallFor(100)
}

// parallelConsumer has a member process what follows the poison, so that only its commit's metadata changes.
func parallelConsumer(r *run) {
	r.Params.OnPoison = "overtake"
	r.Params.Settings["enable.auto.commit"] = "false"
	if r.variant == 0 { // with one partition each, the metadata is the member's only sign of life
		r.size(3, 3, 1)
		r.Params.Topics[0].Partitions = 3
	}
	r.begin()
	r.stallFor(100)
}

// skippedRecords has Spring's error handler give up on two records, which is no fault.
func skippedRecords(r *run) {
	r.Params.OnPoison = "throw"
	r.begin()
	for range 2 {
		r.sendPoison()
		r.wait(35, 45)
	}
}
