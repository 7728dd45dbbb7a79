package record

import (
	"encoding/json"
	"slices"

	"partiscope/kafka/input"
)

// columnsVersion is the first version that has columns.
const columnsVersion = 3

// columns hold the same changes as Moved, with one number for every partition, in order. A column
// of zeros is left out. With no indexes to store, a busy group compresses to half the size.
type columns struct {
	Commits numbers `json:"commits,omitempty"`
	Starts  numbers `json:"starts,omitempty"`
	Ends    numbers `json:"ends,omitempty"`
}

// useColumns changes to columns, unless few of the entries have moved.
func (o *offsets) useColumns(entries int) {
	if len(o.Moved) <= entries/8 {
		return
	}
	for i, column := range []*numbers{&o.Commits, &o.Starts, &o.Ends} {
		for _, move := range o.Moved {
			if move[1+i] == 0 {
				continue
			}
			if *column == nil {
				*column = make(numbers, entries)
			}
			(*column)[move[0]] = move[1+i]
		}
	}
	o.Moved = nil
}

// joinAlike replaces each run of partitions that differ only in their offsets with one entry, and
// moves the offsets to the columns. That form decodes thirty times as fast.
func (o *offsets) joinAlike(rows []input.PartitionOffsets) {
	const worthIt = 16
	if len(o.Partitions) < worthIt || len(o.Partitions) > maxPartitions {
		return
	}
	o.Commits, o.Starts, o.Ends = make(numbers, len(rows)), make(numbers, len(rows)), make(numbers, len(rows))
	var joined []partitionOffsets
	var follower input.PartitionOffsets // what the next row would be, if alike
	for i, row := range rows {
		o.Commits[i], o.Starts[i], o.Ends[i] = row.Committed.N, row.Start.N, row.End.N
		row.Committed.N, row.Start.N, row.End.N, row.Metadata = 0, 0, 0, 0
		if i > 0 && row == follower {
			joined[len(joined)-1].Alike++
		} else {
			entry := o.Partitions[i]
			entry.Committed, entry.Start, entry.End = encodeOffset(row.Committed), encodeOffset(row.Start), encodeOffset(row.End)
			joined = append(joined, entry)
		}
		follower = row
		follower.Partition++
	}
	o.Partitions = joined
}

func (c columns) addTo(rows []input.PartitionOffsets) ([]input.PartitionOffsets, error) {
	all := [...]numbers{c.Commits, c.Starts, c.Ends}
	if len(c.Commits)+len(c.Starts)+len(c.Ends) == 0 {
		return rows, nil
	}
	rows = slices.Clone(rows)
	for kind, column := range all {
		if len(column) > 0 && len(column) != len(rows) {
			return nil, errNoEarlier
		}
		for i, change := range column {
			if offset := [...]*input.Offset{&rows[i].Committed, &rows[i].Start, &rows[i].End}[kind]; offset.Known {
				offset.N += change
			}
		}
	}
	return rows, nil
}

// numbers and moves are nearly all the bytes of a large recording, and the JSON library
// reads them by reflection, several times as slowly.
type (
	numbers []int64
	moves   [][4]int64
)

// UnmarshalJSON implements json.Unmarshaler.
func (n *numbers) UnmarshalJSON(data []byte) error {
	list, rest, plain := appendNumbers(make([]int64, 0, len(data)/2), data)
	if !plain || len(rest) > 0 {
		return json.Unmarshal(data, (*[]int64)(n))
	}
	*n = list
	return nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *moves) UnmarshalJSON(data []byte) error {
	list := make(moves, 0, len(data)/len("[0,0,0,0],"))
	for rest := data; data[0] == '[' && len(rest) > 1; {
		var room [4]int64
		move, after, plain := appendNumbers(room[:0], rest[1:]) // past the bracket or comma
		if !plain || len(move) != len(room) {
			break
		}
		if list, rest = append(list, room), after; string(rest) == "]" {
			*m = list
			return nil
		}
	}
	return json.Unmarshal(data, (*[][4]int64)(m))
}

// appendNumbers reads a list of integers off the front of valid JSON, if it is written as
// an Encoder would, with no spaces.
func appendNumbers(list []int64, data []byte) (_ []int64, rest []byte, plain bool) {
	const safeDigits = 18 // more could overflow
	if len(data) == 0 || data[0] != '[' {
		return nil, nil, false
	}
	var n int64
	sign, digits := int64(1), 0
	for i, c := range data[1:] {
		switch {
		case '0' <= c && c <= '9' && digits < safeDigits:
			n, digits = 10*n+int64(c-'0'), digits+1
		case c == '-':
			sign = -1
		case c == ',' && digits > 0:
			list, n, sign, digits = append(list, sign*n), 0, 1, 0
		case c == ']' && digits > 0:
			return append(list, sign*n), data[i+2:], true
		default:
			return nil, nil, false
		}
	}
	return nil, nil, false
}
