package lab

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"partiscope/kafka/input"
)

// This file parses what flags, prompts and scenarios spell alike.

// Origin is a place in a partition's log. The zero Origin is the default one.
type Origin struct {
	Place  Place
	Offset int64
}

// Place is the kind of an Origin.
type Place int

// The places. A group starts from one only where it has no commit.
const (
	Beginning Place = iota + 1
	End
	AtOffset
)

// ParseOrigin reads "beginning", "end" or an offset. Kafka's own words, earliest
// and latest, do too.
func ParseOrigin(text string) (Origin, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "beginning", "earliest", "start":
		return Origin{Place: Beginning}, nil
	case "end", "latest":
		return Origin{Place: End}, nil
	}
	offset, err := strconv.ParseInt(text, 10, 64)
	if err != nil || offset < 0 {
		return Origin{}, errors.New("want beginning, end or an offset such as 3")
	}
	return Origin{AtOffset, offset}, nil
}

func (o Origin) String() string {
	return [...]string{"", "beginning", "end", strconv.FormatInt(o.Offset, 10)}[o.Place]
}

// within is the offset in a log that is nearest to o.
func (o Origin) within(log input.PartitionOffsets) int64 {
	switch o.Place {
	case End:
		return log.End.N
	case AtOffset:
		return min(max(o.Offset, log.Start.N), log.End.N)
	}
	return log.Start.N
}

var numberList = regexp.MustCompile(`^[0-9][0-9, -]*$`)

// ParsePartitions reads "all", "0,2", "1-3", "TOPIC" or "TOPIC:0,2". What is left
// out comes back empty.
func ParsePartitions(text string) (topic string, partitions []int32, err error) {
	topic, list, both := strings.Cut(text, ":")
	topic, list = strings.TrimSpace(topic), strings.TrimSpace(list)
	if !both && (numberList.MatchString(topic) || strings.EqualFold(topic, "all")) {
		topic, list = "", topic
	}
	if topic != "" && CheckName(topic) != nil {
		return "", nil, errPartitions
	}
	if strings.EqualFold(list, "all") {
		return topic, nil, nil
	}
	for _, item := range SplitList(list) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil || last < first || last >= MaxPartitions || len(partitions) > MaxPartitions {
			return "", nil, errPartitions
		}
		for n := first; n <= last; n++ {
			partitions = append(partitions, int32(n))
		}
	}
	slices.Sort(partitions)
	return topic, slices.Compact(partitions), nil
}

var errPartitions = errors.New("want all, or partitions such as 0,2 or 1-3, or TOPIC or TOPIC:0,2")

// SplitList splits at commas and spaces.
func SplitList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

const longestName = 249

var legalName = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)

// CheckName applies Kafka's rule for topics. Groups are held to it as well, which
// keeps them printable.
func CheckName(name string) error {
	if !legalName.MatchString(name) || len(name) > longestName || name == "." || name == ".." {
		return fmt.Errorf("want up to %d letters, digits, dots, dashes and underscores", longestName)
	}
	return nil
}

// ParseReset reads where a Reset goes: an Origin, or a shift such as +1 or -10.
func ParseReset(text string) (to Origin, shift int64, err error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		shift, err = strconv.ParseInt(text, 10, 32)
	} else {
		to, err = ParseOrigin(text)
	}
	if err != nil || to == (Origin{}) && shift == 0 {
		return Origin{}, 0, errors.New("want earliest, latest, an offset such as 3, or a shift such as +1 or -10")
	}
	return to, shift, nil
}
