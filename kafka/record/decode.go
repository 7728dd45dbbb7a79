package record

import (
	"encoding/json"
	"errors"
	"slices"

	"partiscope/kafka/group"
)

var (
	errNotOneInput = errors.New("it does not hold one input with its time")
	errNoEarlier   = errors.New("it refers to something that no earlier line has")
)

// Decoder turns an Encoder's lines back into inputs. Repeats share memory, so
// inputs must not be changed. Its zero value is ready to use.
type Decoder struct {
	polls   map[text]*group.Poll
	offsets map[text]*group.Offsets
	swept   sweeps
}

// Decode reads the next line.
func (d *Decoder) Decode(data []byte) (in group.Input, err error) {
	var l line
	if err := json.Unmarshal(data, &l); err != nil {
		return in, err
	}
	kinds := 0
	for _, set := range []bool{
		l.Setup != nil, l.Report != nil, l.Traffic != nil, l.Notice != nil, l.Poll != nil,
		l.Offsets != nil, l.Trouble != nil, l.Reading != nil, l.Deleted != nil, l.Cue != nil,
		l.Wire != nil, l.Beats != nil, l.Reset != nil, l.Scope != nil, l.Roster != nil, l.Sweep != nil,
	} {
		if set {
			kinds++
		}
	}
	if kinds != 1 || l.At == nil {
		return in, errNotOneInput
	}
	if d.polls == nil {
		d.polls, d.offsets = map[text]*group.Poll{}, map[text]*group.Offsets{}
	}
	in.At = *l.At
	switch {
	case l.Setup != nil:
		in.Setup = l.Setup.decode()
	case l.Report != nil:
		in.Report = l.Report.decode()
	case l.Traffic != nil:
		in.Traffic = &group.Traffic{Produced: l.Traffic.Produced, Sent: decodeMessages(l.Traffic.Sent), Processed: decodeMessages(l.Traffic.Processed)}
	case l.Notice != nil:
		in.Notice = &group.Notice{Text: l.Notice.Text.raw()}
	case l.Poll != nil:
		in.Poll, err = l.Poll.decode(d.polls[l.Poll.Group])
		d.polls[l.Poll.Group] = in.Poll
	case l.Offsets != nil:
		in.Offsets, err = l.Offsets.decode(d.offsets[l.Offsets.Group])
		d.offsets[l.Offsets.Group] = in.Offsets
	case l.Trouble != nil:
		in.Trouble = &group.Trouble{Group: l.Trouble.Group.raw(), Text: l.Trouble.Text.raw(), Offsets: l.Trouble.Offsets}
	case l.Reading != nil:
		in.Reading = &group.Reading{Reader: l.Reading.Reader.raw(), Positions: each(l.Reading.Positions, position.decode)}
	case l.Deleted != nil:
		in.Deleted = &group.Deleted{Starts: each(l.Deleted.Starts, position.decode)}
	case l.Reset != nil:
		in.Reset = &group.Reset{Group: l.Reset.Group.raw(), Moves: each(l.Reset.Moves, offsetMove.decode)}
	case l.Cue != nil:
		in.Cue = l.Cue.decode()
	case l.Wire != nil:
		in.Wire = l.Wire.decode()
	case l.Beats != nil:
		in.Beats = l.Beats.decode()
	case l.Scope != nil:
		in.Scope = l.Scope.decode()
	case l.Roster != nil:
		in.Roster = d.decodeRoster(l.Roster)
	case l.Sweep != nil:
		in.Sweep, err = d.swept.decode(l.Sweep)
	}
	return in, err
}

// orElse undoes ifChanged.
func (t *text) orElse(before string) string {
	if t == nil {
		return before
	}
	return t.raw()
}

func (s *setup) decode() *group.Setup {
	return &group.Setup{
		Broker: s.Broker.raw(), Embedded: s.Embedded, Group: s.Group.raw(), Replaces: s.Replaces.raw(),
		Topics: each(s.Topics, text.raw), Mode: group.Mode(s.Mode.raw()), NextMode: group.Mode(s.NextMode.raw()), Assignor: s.Assignor.raw(),
		Static: s.Static, Rate: s.Rate, RevokeTime: s.RevokeTime, Compare: s.Compare,
		Began: s.Began, Interval: s.Interval, OffsetsInterval: s.OffsetsInterval,
		CommitFirst: s.CommitFirst, Keys: s.Keys, HotPercent: s.HotPercent, Zeroed: s.Zeroed,
		Roll: group.Roll{
			Mode: group.Mode(s.Roll.Mode.raw()), Assignor: s.Roll.Assignor.raw(),
			Bounce: s.Roll.Bounce, Bounces: s.Roll.Bounces, Done: s.Roll.Done, Members: s.Roll.Members,
		},
	}
}

func (r *report) decode() *group.Report {
	return &group.Report{
		Group: r.Group.raw(), Member: r.Member.raw(), Kind: group.ReportKind(r.Kind.raw()), Partitions: r.Partitions.decode(),
		MemberID: r.MemberID.raw(), Generation: r.Generation, InstanceID: r.InstanceID.raw(), Session: r.Session, Error: r.Error.raw(),
		Mode: group.Mode(r.Mode.raw()), PollInterval: r.PollInterval, Heartbeat: r.Heartbeat, CommitInterval: r.CommitInterval, Offset: r.Offset,
		RecordLock: r.RecordLock, Records: r.Records, DeliveryCount: r.DeliveryCount,
	}
}

func (p partitions) decode() group.Partitions {
	if len(p) == 0 {
		return nil
	}
	out := make(group.Partitions, len(p))
	for topic, numbers := range p {
		out[topic.raw()] = numbers
	}
	return out
}

func decodeMessages(messages []message) []group.Message {
	var last group.Message
	return each(messages, func(m message) group.Message {
		last = group.Message{
			TP: group.TP{Topic: m.Topic.orElse(last.Topic), Partition: m.Partition}, Offset: m.Offset,
			Key: m.Key.raw(), Value: m.Value.raw(), Typed: m.Typed, Group: m.Group.orElse(last.Group), Member: m.Member.orElse(last.Member),
			Poison: m.Poison, KeyNumber: m.KeyNumber, Sequence: m.Sequence, DeliveryCount: m.DeliveryCount,
		}
		return last
	})
}

func (p *poll) decode(last *group.Poll) (*group.Poll, error) {
	if p.Same {
		if last == nil {
			return nil, errNoEarlier
		}
		out := *last
		out.Asked = p.Asked
		return &out, nil
	}
	out := &group.Poll{
		Group: p.Group.raw(), Asked: p.Asked, State: p.State.raw(), Protocol: group.Protocol(p.Protocol.raw()), ProtocolType: p.ProtocolType.raw(),
		Assignor: p.Assignor.raw(), Epoch: p.Epoch, AssignmentEpoch: p.AssignmentEpoch, Topology: p.Topology.decode(),
	}
	// No member is taken twice, so that a few lines cannot breed a huge group.
	var taken []bool
	if last != nil {
		taken = make([]bool, len(last.Members))
	}
	for _, m := range p.Members {
		if m.Same == nil {
			out.Members = append(out.Members, group.PolledMember{
				ID: m.ID.raw(), ClientID: m.ClientID.raw(), InstanceID: m.InstanceID.raw(), Host: m.Host.raw(),
				Topics: each(m.Topics, text.raw), Assigned: m.Assigned.decode(), Target: m.Target.decode(), Epoch: m.Epoch,
				Protocol: group.Protocol(m.Protocol.raw()), Pattern: m.Pattern.raw(), Thread: m.Thread.decode(),
			})
			continue
		}
		for i := m.Same[0]; i < m.Same[1]; i++ {
			if i < 0 || i >= len(taken) || taken[i] {
				return nil, errNoEarlier
			}
			out.Members, taken[i] = append(out.Members, last.Members[i]), true
		}
	}
	return out, nil
}

func (o *offsets) decode(last *group.Offsets) (out *group.Offsets, err error) {
	if last == nil && (o.Same || o.SameStable) {
		return nil, errNoEarlier
	}
	out = &group.Offsets{Group: o.Group.raw(), Asked: o.Asked, Stable: each(o.Stable, position.decode)}
	if o.SameStable {
		out.Stable = last.Stable
	}
	if o.Same {
		if out.Partitions, err = o.addTo(last.Partitions); err == nil {
			out.Partitions, err = applyMoves(out.Partitions, o.Moved, o.Lagged)
		}
		return out, err
	}
	topic, count := "", len(o.Partitions)
	for _, p := range o.Partitions {
		count += int(p.Alike)
	}
	if count > len(o.Partitions) && count > maxPartitions {
		return nil, atMost(count, maxPartitions, "partitions")
	}
	rows := slices.Grow([]group.PartitionOffsets(nil), count)
	for _, p := range o.Partitions {
		topic = p.Topic.orElse(topic)
		row := group.PartitionOffsets{
			TP: group.TP{Topic: topic, Partition: p.Partition}, Problem: p.Problem.raw(),
			Committed: decodeOffset(p.Committed), Start: decodeOffset(p.Start), End: decodeOffset(p.End),
			Share: group.ShareOffsets{Listed: p.Share, Lag: decodeOffset(p.Lag)},
		}
		for range 1 + int(p.Alike) {
			rows = append(rows, row)
			row.Partition++
		}
	}
	out.Partitions, err = o.addTo(rows)
	return out, err
}

func applyMoves(rows []group.PartitionOffsets, moves [][4]int64, lagged [][2]int64) ([]group.PartitionOffsets, error) {
	if len(moves)+len(lagged) > 0 {
		rows = slices.Clone(rows)
	}
	for _, move := range moves {
		if move[0] < 0 || move[0] >= int64(len(rows)) {
			return nil, errNoEarlier
		}
		row := &rows[move[0]]
		for i, offset := range []*group.Offset{&row.Committed, &row.Start, &row.End} {
			if offset.Known {
				offset.N += move[1+i]
			}
		}
	}
	for _, change := range lagged {
		if change[0] < 0 || change[0] >= int64(len(rows)) || !rows[change[0]].Share.Lag.Known {
			return nil, errNoEarlier
		}
		rows[change[0]].Share.Lag.N += change[1]
	}
	return rows, nil
}

func decodeOffset(n *int64) group.Offset {
	if n == nil {
		return group.Offset{}
	}
	return group.Known(*n)
}

func (p position) decode() group.Position {
	return group.Position{TP: group.TP{Topic: p.Topic.raw(), Partition: p.Partition}, Offset: p.Offset}
}

func (m offsetMove) decode() group.OffsetMove {
	return group.OffsetMove{TP: group.TP{Topic: m.Topic.raw(), Partition: m.Partition}, From: m.From, To: m.To}
}

func (c *cue) decode() *group.Cue {
	return &group.Cue{
		Kind: group.CueKind(c.Kind.raw()), Title: c.Title.raw(), Page: c.Page, Pages: c.Pages, Caption: c.Caption.raw(),
		Choices: each(c.Choices, text.raw), Chosen: c.Chosen, Answer: c.Answer.raw(), Guess: c.Guess.raw(),
		Wanted: c.Wanted.raw(), Seen: c.Seen.raw(), Waits: c.Waits, View: c.View.raw(), Group: c.Group.raw(),
		Tally: group.Tally(c.Tally), Attempt: c.Attempt.decode(),
	}
}
