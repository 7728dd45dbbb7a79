package embedded_test

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"partiscope/kafka/embedded"
	"partiscope/kafka/testwait"
)

func TestParseListen(t *testing.T) {
	testwait.Parallel(t)
	for address, want := range map[string]string{
		"127.0.0.1:9092": "127.0.0.1:9092", "127.0.0.2:0": "127.0.0.2:0", "[::1]:9092": "[::1]:9092",
		"localhost:9092": "127.0.0.1:9092", ":9092": "127.0.0.1:9092",
	} {
		if got, err := embedded.ParseListen(address); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", address, got, err, want)
		}
	}
	for address, want := range map[string]string{
		"": "HOST:PORT", "9092": "HOST:PORT", "127.0.0.1": "HOST:PORT",
		"0.0.0.0:9092": "loopback", "[::]:9092": "loopback", "192.0.2.1:9092": "loopback", "broker.invalid:9092": "loopback",
		"127.0.0.1:": "port", "127.0.0.1:65536": "port", "127.0.0.1:-1": "port", "127.0.0.1:http": "port",
	} {
		if _, err := embedded.ParseListen(address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error that mentions %s", address, err, want)
		}
	}
}

// framed is a request of client "x" with any key, version and body.
func framed(key, version uint16, body string) string {
	header := binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(nil, key), version)
	request := string(header) + "\x00\x00\x00\x01" + "\x00\x01x" + body
	return string(binary.BigEndian.AppendUint32(nil, uint32(len(request)))) + request
}

func TestWhatIsNotKafkaOnlyLosesItsConnection(t *testing.T) {
	testwait.Parallel(t)
	address := start(t)
	for name, bytes := range map[string]string{
		"HTTP":                "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
		"TLS":                 "\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
		"unknown API key":     framed(9999, 0, ""),
		"empty request":       "\x00\x00\x00\x00",
		"half a header":       "\x00\x00\x00\x03\x00\x03\x00",
		"JoinGroup cut short": framed(uint16(kmsg.JoinGroup), 5, "\x00"),
		"Produce cut short":   framed(uint16(kmsg.Produce), 7, "\x00"),
	} {
		t.Run(name, func(t *testing.T) {
			socket, err := net.Dial("tcp", address)
			must(t, err)
			defer socket.Close()
			must(t, socket.SetDeadline(time.Now().Add(patience)))
			_, err = io.WriteString(socket, bytes)
			must(t, err)
			// A close with bytes unread arrives as a reset, which will do.
			if answer, err := io.ReadAll(socket); len(answer) > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("got %q, %v; want the connection closed", answer, err)
			}
			must(t, connect(t, address).Ping(t.Context()))
		})
	}
}

func TestLogStaysWithinItsBudget(t *testing.T) {
	testwait.Parallel(t)
	const size, messages = 64 << 10, 2 * embedded.LogBudget / (64 << 10)
	client := connect(t, start(t), kgo.DefaultProduceTopic(topic),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	for range messages {
		must(t, client.ProduceSync(t.Context(), kgo.SliceRecord(make([]byte, size))).FirstErr())
	}
	const earliest, latest = -2, -1
	if end := sumOffsets(t, client, latest); end != messages {
		t.Fatalf("the log ends at %d, want %d", end, messages)
	}
	var kept int64
	eventually(t, "old messages to be deleted", func() bool {
		kept = (messages - sumOffsets(t, client, earliest)) * size
		return kept <= embedded.LogBudget
	})
	if kept < embedded.LogBudget/2 {
		t.Errorf("only %d bytes were kept, of a budget of %d", kept, embedded.LogBudget)
	}
}

func sumOffsets(t *testing.T, client *kgo.Client, timestamp int64) (sum int64) {
	t.Helper()
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic}}
	for partition := range int32(partitions) {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions,
			kmsg.ListOffsetsRequestTopicPartition{Partition: partition, CurrentLeaderEpoch: -1, Timestamp: timestamp})
	}
	response, err := request.RequestWith(t.Context(), client)
	must(t, err)
	for _, partition := range response.Topics[0].Partitions {
		sum += partition.Offset
	}
	return sum
}

// Not parallel, since it counts goroutines.
func TestCloseLeavesNothingRunning(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	broker, err := embedded.Start("127.0.0.1:0", kfake.SeedTopics(partitions, topic))
	must(t, err)
	defer broker.Close()
	client := connect(t, broker.Address())
	defer client.Close()
	must(t, joinClassic(t, client, ""))

	// A JoinGroup whose client has gone is the connection that the broker holds on to.
	socket, err := net.Dial("tcp", broker.Address())
	must(t, err)
	defer socket.Close()
	join := classicJoin("")
	join.SetVersion(3) // the last that needs no member id
	_, err = socket.Write(kmsg.NewRequestFormatter(kmsg.FormatterClientID("x")).AppendRequest(nil, join, 1))
	must(t, err)
	eventually(t, "the second member to wait", func() bool {
		response, err := (&kmsg.DescribeGroupsRequest{Groups: []string{groupName}}).RequestWith(t.Context(), client)
		must(t, err)
		return len(response.Groups[0].Members) == 2
	})
}
