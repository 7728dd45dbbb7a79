package record

import (
	"time"

	"partiscope/kafka/input"
)

type ages struct {
	Group     text         `json:"group,omitempty"`
	Records   []recordTime `json:"records,omitempty"`
	Withdrawn []text       `json:"withdrawn,omitempty"`
}

// recordTime leaves out a topic that the one before it has too.
type recordTime struct {
	Topic     *text         `json:"topic,omitempty"`
	Partition int32         `json:"partition"`
	Offset    int64         `json:"offset"`
	Written   time.Duration `json:"written_ns"`
}

func encodeAges(a *input.Ages) *ages {
	topic := ""
	return &ages{Group: textOf(a.Group), Withdrawn: each(a.Withdrawn, textOf), Records: each(a.Records, func(r input.RecordTime) recordTime {
		out := recordTime{Topic: ifChanged(r.Topic, topic), Partition: r.Partition, Offset: r.Offset, Written: r.Written}
		topic = r.Topic
		return out
	})}
}

func (a *ages) decode() *input.Ages {
	var last input.RecordTime
	return &input.Ages{Group: a.Group.raw(), Withdrawn: each(a.Withdrawn, text.raw), Records: each(a.Records, func(r recordTime) input.RecordTime {
		last.Topic, last.Partition, last.Offset, last.Written = r.Topic.orElse(last.Topic), r.Partition, r.Offset, r.Written
		return last
	})}
}
