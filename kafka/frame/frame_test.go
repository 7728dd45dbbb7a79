package frame_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/frame"
)

func heartbeat(version int16, correlation int32) []byte {
	return frame.Request{Correlation: correlation, ClientID: "A", Message: &kmsg.HeartbeatRequest{Version: version, Group: "g"}}.Encode()
}

func TestRequestIsReadWithAndWithoutHeaderTags(t *testing.T) {
	for _, version := range []int16{0, 4} {
		read, err := frame.Read(bytes.NewReader(heartbeat(version, 7)), 100)
		if err != nil {
			t.Fatal(err)
		}
		r, err := frame.ParseRequest(read)
		if err != nil || r.Decode() != nil || r.Correlation != 7 || r.ClientID != "A" || r.Message.(*kmsg.HeartbeatRequest).Group != "g" {
			t.Errorf("version %d: got %+v (%v)", version, r, err)
		}
		for length := range read {
			if r, err := frame.ParseRequest(read[:length]); err == nil && r.Decode() == nil {
				t.Errorf("version %d: its first %d bytes pass for a request", version, length)
			}
		}
	}
}

func TestResponseHeaderHasTagsOnlyWhereKafkaPutsThem(t *testing.T) {
	for response, headerLength := range map[kmsg.Response]int{
		&kmsg.HeartbeatResponse{Version: 0, ErrorCode: 27}:   8,
		&kmsg.HeartbeatResponse{Version: 4, ErrorCode: 27}:   9,
		&kmsg.ApiVersionsResponse{Version: 3, ErrorCode: 35}: 8,
	} {
		encoded, body := frame.EncodeResponse(7, response), response.AppendTo(nil)
		decoded := kmsg.ResponseForKey(response.Key())
		decoded.SetVersion(response.GetVersion())
		err := frame.DecodeResponse(encoded, decoded)
		if err != nil || frame.Correlation(encoded) != 7 || !bytes.Equal(encoded[headerLength:], body) || !bytes.Equal(decoded.AppendTo(nil), body) {
			t.Errorf("%+v: encoded as %v, and decoded as %+v (%v)", response, encoded, decoded, err)
		}
	}
}

func TestOtherProtocolsAreTurnedAway(t *testing.T) {
	for _, start := range []string{"GET / HTTP/1.1", "\x16\x03\x01\x02", "\xff\xff\xff\xff"} {
		if _, err := frame.Read(strings.NewReader(start), 64<<20); !errors.Is(err, frame.ErrNotKafka) {
			t.Errorf("%q: got %v", start, err)
		}
	}
}

func TestSplitterFindsTheSameFramesHoweverTheBytesAreCut(t *testing.T) {
	const impossibleSize = "\x00\x00\x00\x01"
	stream := slices.Concat(heartbeat(0, 1), heartbeat(4, 2), heartbeat(0, 3), []byte(impossibleSize), heartbeat(0, 4))
	for chunk := 1; chunk <= len(stream); chunk++ {
		got := map[int32][]byte{}
		s := frame.Splitter{
			Requests: true,
			Wants:    func(head frame.Head) bool { return head.Key == kmsg.Heartbeat && head.Version == 4 },
			Ended:    func(head frame.Head, whole []byte) { got[head.Correlation] = bytes.Clone(whole) },
		}
		for part := range slices.Chunk(stream, chunk) {
			s.Take(part)
		}
		if want := (map[int32][]byte{1: nil, 2: heartbeat(4, 2), 3: nil}); !reflect.DeepEqual(got, want) {
			t.Fatalf("in chunks of %d: got %v", chunk, got)
		}
	}
}
