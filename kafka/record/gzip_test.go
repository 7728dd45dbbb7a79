package record_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"partiscope/kafka/input"
	"partiscope/kafka/record"
	"partiscope/kafka/record/recordtest"
	"partiscope/kafka/testwait"
)

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(io.WriteString(w, content))
	must(0, w.Close())
	return packed.String()
}

func gunzipped(path string) string {
	return string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(contentOf(path)))))))
}

func isStartOf(all, some []input.Timed) bool {
	return len(some) == 0 || len(some) <= len(all) && reflect.DeepEqual(some, all[:len(some)])
}

func TestACompressedFileHasTheSameInputsHoweverItIsRead(t *testing.T) {
	plain := recordtest.Write(t, "run.jsonl", recordtest.BusyWatch(200), 10*time.Second)
	packed := recordtest.Write(t, "run.jsonl.GZ", recordtest.BusyWatch(200), 10*time.Second)
	want := readWhole(t, plain)
	for how, path := range map[string]string{
		"as written": packed, "renamed": fileWith(t, contentOf(packed)), "unpacked": fileWith(t, gunzipped(packed)),
		"packed afterwards": fileWith(t, gzipped(contentOf(plain))),
	} {
		if !reflect.DeepEqual(readWhole(t, path), want) {
			t.Errorf("%s, it has other inputs", how)
		}
		wantIncomplete(t, path, "")
	}
	if text := gunzipped(packed); !strings.Contains(text, `"ends":[`) || !strings.Contains(text, `"version":3`) || strings.Contains(contentOf(plain), `"ends"`) {
		t.Error("want columns, and their version, in just the compressed file")
	}
}

func TestAMemberLongerThanWhatIsCheckedAheadIsReadWhole(t *testing.T) {
	long := fmt.Sprintf(`{"at_ns":1,"notice":{"text":"%s"}}`+"\n", strings.Repeat("x", 1<<20))
	if got := len(readWhole(t, fileWith(t, gzipped(head+strings.Repeat(long, 9))+gzipped(hello)))); got != 10 {
		t.Errorf("got %d inputs", got)
	}
}

func TestAQuietCompressedFileIsFlushedAndValidWhileOpen(t *testing.T) {
	testwait.SkipIfShort(t)
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.jsonl.gz")
	w := must(record.Create(path, record.Options{}))
	defer w.Close()
	must(0, w.Write([]input.Timed{notice("the last words")}))
	for deadline := time.Now().Add(time.Minute); len(readWhole(t, path)) == 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it was never written")
		}
	}
	if !strings.Contains(gunzipped(path), "the last words") {
		t.Errorf("gzip reads %q", gunzipped(path))
	}
}

func TestACompressedFileThatIsCutOrDamagedGivesOnlyTrueInputs(t *testing.T) {
	path := recordtest.Write(t, "run.jsonl.gz", recordtest.BusyWatch(20), 9*time.Second)
	all, content := readWhole(t, path), contentOf(path)
	const headerSize = 230
	damaged, most := 0, 0
	for at := headerSize; at < len(content); at += 61 {
		inputs, _, err := read(fileWith(t, content[:at]))
		if err != nil || !isStartOf(all, inputs) || len(inputs) < most {
			t.Fatalf("cut at %d: %d inputs, error: %v", at, len(inputs), err)
		}
		most = len(inputs)
		flipped := []byte(content)
		flipped[at] ^= 0x10
		inputs, why := salvage(fileWith(t, string(flipped)))
		if !isStartOf(all, inputs) || (why == "") != (len(inputs) == len(all)) {
			t.Fatalf("damaged at %d: %d inputs of %d, and %q", at, len(inputs), len(all), why)
		}
		if why != "" {
			damaged++
		}
	}
	if damaged == 0 || most < len(all)*3/4 {
		t.Errorf("%d files were found damaged, and the longest cut gave %d of %d inputs", damaged, most, len(all))
	}
}

func TestOffsetsSurviveInEveryForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.OneOf(rapid.Int64Range(0, 3), rapid.Int64())
		encoder, decoder, spaced := record.Encoder{Columns: rapid.Bool().Draw(t, "columns")}, record.Decoder{}, record.Decoder{}
		for range 4 {
			want := &input.Offsets{Group: "g"}
			for i := range int32(3) {
				row := input.PartitionOffsets{TopicPartition: input.TopicPartition{Topic: "t", Partition: i}, End: input.Known(number.Draw(t, "end"))}
				if i > 0 {
					row.Committed, row.Start = input.Known(number.Draw(t, "commit")), input.Known(number.Draw(t, "start"))
				}
				want.Partitions = append(want.Partitions, row)
			}
			line := must(encoder.Append(nil, input.Timed{Input: want}))
			for _, got := range []input.Timed{must(decoder.Decode(line)), must(spaced.Decode(bytes.ReplaceAll(line, []byte(","), []byte(", "))))} {
				if !reflect.DeepEqual(got.Input.(*input.Offsets), want) {
					t.Fatalf("got %v from %s", got.Input.(*input.Offsets), line)
				}
			}
		}
	})
}

func TestRunsOfPartitionsComeBackOneByOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, row := &input.Offsets{Group: "g"}, input.PartitionOffsets{TopicPartition: input.TopicPartition{Topic: "t"}, End: input.Known(0)}
		for range rapid.IntRange(16, 40).Draw(t, "partitions") {
			switch rapid.IntRange(0, 30).Draw(t, "change") {
			case 0:
				row.Topic += "t"
			case 1:
				row.Partition += 2
			case 2:
				row.Problem += "no leader"
			case 3:
				row.Committed = input.Offset{Known: !row.Committed.Known}
			case 4:
				row.Share = input.ShareOffsets{Listed: true, Lag: input.Known(row.End.N)}
			}
			row.Partition, row.End.N = row.Partition+1, rapid.Int64().Draw(t, "end")
			want.Partitions = append(want.Partitions, row)
		}
		line := must((&record.Encoder{Columns: true}).Append(nil, input.Timed{Input: want}))
		if got := must(new(record.Decoder).Decode(line)); !reflect.DeepEqual(got.Input.(*input.Offsets), want) {
			t.Fatalf("got %v from %s", got.Input.(*input.Offsets), line)
		}
	})
}

func TestARunBeyondTheLimitIsRefused(t *testing.T) {
	_, err := new(record.Decoder).Decode([]byte(`{"at_ns":0,"offsets":{"partitions":[{"topic":"t","partition":0,"alike":4000000000}]}}`))
	if err == nil || !strings.Contains(err.Error(), "the limit is 250000") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkSize records an hour of a busy group of 1,000 partitions.
func BenchmarkSize(b *testing.B) {
	for _, name := range bothKinds {
		b.Run(name, func(b *testing.B) {
			var path string
			for b.Loop() {
				path = recordtest.Write(b, name, recordtest.BusyWatch(1000), time.Hour)
			}
			b.ReportMetric(float64(must(os.Stat(path)).Size())/(1<<20), "MiB/hour")
		})
	}
}
