package lab

import (
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
)

const (
	// A member fetches about shareBatchTime's work at once. Kafka's default of 500
	// records would give a small backlog to one member, and outlast their locks.
	shareBatchTime = 100 * time.Millisecond
	maxShareBatch  = 100
	// killAtWorkTimeout is how long a kill waits for a share consumer to have a record.
	killAtWorkTimeout = 2 * time.Second
)

// shareRefusals are the answers to joining that trying again will not change.
var shareRefusals = map[*kerr.Error]string{
	kerr.UnsupportedVersion:       "share groups are switched off on this broker",
	kerr.GroupAuthorizationFailed: consumerRefusals[kerr.GroupAuthorizationFailed],
	kerr.TopicAuthorizationFailed: consumerRefusals[kerr.TopicAuthorizationFailed],
	kerr.GroupMaxSizeReached:      "the group is as large as group.share.max.size allows",
}

// shareMember is a KIP-932 share consumer, on franz-go. No client has callbacks for a
// share group's assignment, so that is known from polls alone.
type shareMember struct{ *process }

func runShare(p *process) error {
	m := shareMember{p}
	client, err := kgo.NewClient(append(p.settings.Franz(p.name, p.dialer),
		kgo.WithContext(p.alive),
		kgo.ShareGroup(p.group),
		kgo.ConsumeTopics(slices.Clone(p.topics)...),
		kgo.ShareMaxRecords(int32(min(max(shareBatchTime/max(p.timing.work, 1), 1), maxShareBatch))),
		kgo.ShareMaxRecordsStrict(),
		kgo.ShareAckCallback(m.onAcknowledged),
		kgo.WithHooks(m),
		kgo.FetchMaxWait(p.timing.wait),
		kgo.MetadataMinAge(retryBackoff),
		kgo.RetryBackoffFn(func(int) time.Duration { return retryBackoff }),
	)...)
	if err != nil {
		return errNoClient(err)
	}
	defer m.leave(client)
	for p.stopping.Err() == nil {
		// A poll accepts whatever the last one brought, and only a stop leaves work undone.
		fetches := client.PollFetches(p.stopping)
		for _, failure := range fetches.Errors() {
			if code, ok := errors.AsType[*kerr.Error](failure.Err); ok && shareRefusals[code] != "" {
				return errors.New(shareRefusals[code])
			}
		}
		records := fetches.Records()
		m.reportRedeliveries(records)
		for _, record := range records {
			m.handle(record)
		}
		// Acknowledgements go with the next fetch. Late ones go alone, since kfake forgets
		// a refusal while a fetch waits.
		if len(records) > 0 && time.Now().After(records[0].AcquisitionDeadline()) {
			_ = client.FlushAcks(p.stopping) // onAcknowledged has the answer
		}
	}
	return nil
}

// leave releases the records in hand, and says leave. It first lets the fetches of all
// who stop with it run out: each would take a released record and release it again, and
// Kafka gives a record up at the delivery limit, though nobody has seen it.
func (m shareMember) leave(client *kgo.Client) {
	client.PauseFetchTopics(m.topics...)
	linger := m.timing.wait * 3 / 2
	atEndOfRun := min(linger, leaveTimeout/2)
	sleep(m.alive, atEndOfRun)
	sleep(m.revokeWait, linger-atEndOfRun)
	client.Close()
}

func (m shareMember) handle(record *kgo.Record) {
	d := deliveryOfRecord(record)
	d.DeliveryCount = record.DeliveryCount()
	outcome := kgo.AckAccept
	if d.Poison {
		outcome = kgo.AckReject
	}
	d.mark = func() { record.Ack(outcome) }
	m.work(m.stopping, d)
	if m.crashing() {
		// Another poll would accept the record before the kill lands.
		<-m.stopping.Done()
	}
}

// crashing reports whether the member has done its last record, and waits to be killed.
func (m shareMember) crashing() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.halted && m.crashPoint != nil
}

// reportRedeliveries reports the records that another fetch has had before, run by run.
func (m shareMember) reportRedeliveries(records []*kgo.Record) {
	for len(records) > 0 {
		first, n := records[0], 1
		for ; n < len(records); n++ {
			next := records[n]
			if next.Topic != first.Topic || next.Partition != first.Partition ||
				next.Offset != first.Offset+int64(n) || next.DeliveryCount() != first.DeliveryCount() {
				break
			}
		}
		if first.DeliveryCount() > 1 {
			m.report(input.Report{
				Kind: input.ReportRedelivered, Partitions: input.Partitions{first.Topic: {first.Partition}},
				Offset: first.Offset, Records: int64(n), DeliveryCount: first.DeliveryCount(),
			})
		}
		records = records[n:]
	}
}

// onAcknowledged reports an acknowledgement that came after the record's lock had run out.
func (m shareMember) onAcknowledged(_ *kgo.Client, results kgo.ShareAckResults) {
	if slices.ContainsFunc(results, func(r kgo.ShareAckResult) bool { return errors.Is(r.Err, kerr.InvalidRecordState) }) {
		m.report(input.Report{Kind: input.ReportAckRefused, Error: kerr.InvalidRecordState.Message})
	}
}

// OnBrokerWrite implements kgo.HookBrokerWrite. Only a member with an assignment fetches.
func (m shareMember) OnBrokerWrite(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	if key == kmsg.ShareFetch.Int16() {
		m.joined.Store(true)
	}
}
