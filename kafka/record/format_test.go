package record_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

// filler sets every field to a value of its own. The leaf numbered odd gets
// another value than it otherwise would.
type filler struct{ leaves, odd int }

func (f *filler) next() int {
	if f.leaves++; f.leaves == f.odd {
		return f.leaves + 1000
	}
	return f.leaves
}

func (f *filler) fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1e9, int64(f.next())).UTC()))
	case v.Type() == reflect.TypeFor[input.Offset]():
		v.Set(reflect.ValueOf(input.Known(int64(f.next()))))
		if f.next() > 1000 {
			v.SetZero()
		}
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("\xff\ufffd41\x1b\u009b\u202e\x7f\n日", f.next()))
	case v.Kind() == reflect.Bool:
		v.SetBool(f.next() < 1000)
	case v.CanFloat():
		v.SetFloat(float64(f.next()) / 10)
	case v.CanInt():
		v.SetInt(int64(f.next()))
	case v.CanUint():
		v.SetUint(uint64(f.next()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0))
		f.fill(v.Index(1))
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		f.fill(key)
		f.fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	default:
		for _, field := range v.Fields() {
			f.fill(field)
		}
	}
}

func TestEveryInputHasARowInTheTable(t *testing.T) {
	var declared, encoded []string
	for _, path := range must(filepath.Glob("../input/*.go")) {
		for _, match := range regexp.MustCompile(`(\w+)\) isInput\(`).FindAllStringSubmatch(contentOf(path), -1) {
			declared = append(declared, match[1])
		}
	}
	for _, kind := range record.InputTypes() {
		encoded = append(encoded, kind.Elem().Name())
	}
	slices.Sort(declared)
	if slices.Sort(encoded); !slices.Equal(declared, encoded) {
		t.Errorf("package input has %v, and the table %v", declared, encoded)
	}
}

// Each field differs in turn from the input before it, so that one which a
// repeat overlooks is caught as well as one that is never written.
func TestEveryFieldOfEveryInputIsCarried(t *testing.T) {
	for _, kind := range record.InputTypes() {
		filled := func(odd int) (in input.Timed, leaves int) {
			f := filler{odd: odd}
			value := reflect.New(kind).Elem()
			f.fill(value)
			in = input.Timed{At: time.Duration(f.next()), Input: value.Interface().(input.Input)}
			return in, f.leaves
		}
		inputs := []input.Timed{{Input: &input.Setup{Embedded: true}}}
		usual, leaves := filled(0)
		for odd := range leaves + 1 {
			changed, _ := filled(odd)
			inputs = append(inputs, usual, changed)
		}
		path := write(t, record.Options{}, inputs...)
		got := readWhole(t, path)
		for i, want := range inputs {
			if !reflect.DeepEqual(got[i], want) {
				t.Fatalf("%s is not carried whole by line %d:\n%s", kind, i+2, strings.Split(contentOf(path), "\n")[i+1])
			}
		}
		if content := contentOf(path); !utf8.ValidString(content) || strings.ContainsFunc(content, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%s is not safe to print: %q", kind, content)
		}
	}
}

func TestAnyBytesSurviveAsText(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\ufffd", "\xef", "\xbf", "\xbd", "\xed\xa0\x80", "ff", "4", `\`, `"`}))
	rapid.Check(t, func(t *rapid.T) {
		want := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		line := must(new(record.Encoder).Append(nil, notice(want)))
		if got := must(new(record.Decoder).Decode(line)).Input.(*input.Notice).Text; got != want {
			t.Fatalf("got %q from %s", got, line)
		}
	})
}

func TestRepeatsOfALargeGroupAreShortAndShareMemory(t *testing.T) {
	poll, offsets := input.Poll{Group: "g"}, input.Offsets{Group: "g"}
	for i := range int32(10_000) {
		offsets.Partitions = append(offsets.Partitions, input.PartitionOffsets{TopicPartition: input.TopicPartition{Topic: "t", Partition: i}, End: input.Known(5), Metadata: 7})
		poll.Members = append(poll.Members, input.PolledMember{ID: fmt.Sprint("m", i), Assigned: input.Partitions{"t": {i}}})
	}
	for _, p := range offsets.Partitions[:100] {
		offsets.Stable = append(offsets.Stable, input.Position{TopicPartition: p.TopicPartition, Offset: 3})
	}
	again, left, moved := poll, poll, offsets
	again.Asked, left.Members = 7, slices.Delete(slices.Clone(poll.Members), 40, 41)
	moved.Partitions = slices.Clone(offsets.Partitions)
	moved.Partitions[9000].End.N++
	inputs := []input.Timed{{Input: &poll}, {Input: &offsets}, {Input: &again}, {Input: &offsets}, {Input: &left}, {Input: &moved}}
	path := write(t, record.Options{}, inputs...)
	for _, line := range strings.Split(contentOf(path), "\n")[3:] {
		if len(line) > 100 {
			t.Errorf("a repeat takes %d bytes", len(line))
		}
	}
	got := readWhole(t, path)
	if !reflect.DeepEqual(got, inputs) {
		t.Fatal("the inputs changed")
	}
	if &got[0].Input.(*input.Poll).Members[0] != &got[2].Input.(*input.Poll).Members[0] || &got[1].Input.(*input.Offsets).Partitions[0] != &got[3].Input.(*input.Offsets).Partitions[0] {
		t.Error("repeats do not share memory")
	}
}
