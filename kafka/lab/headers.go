package lab

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"partiscope/kafka/input"
)

// The headers that the producer gives its messages.
const (
	// runHeader has the run's stamp, on a real broker.
	runHeader = "partiscope-run"
	// typedHeader marks a message that the user typed.
	typedHeader = "partiscope-typed"
	// orderHeader has a key's number, and the message's place among that key's.
	orderHeader = "partiscope-order"
	// poisonHeader has the number of a poison message.
	poisonHeader = "partiscope-poison"
)

// headerPrefix starts the value of an order or poison header. A borrowed topic can hold
// those of an earlier process, whose numbers must not be taken for this one's.
var headerPrefix = rand.Text()[:4] + " "

func numbersHeader(numbers ...any) []byte { return fmt.Appendln([]byte(headerPrefix), numbers...) }

func newDelivery(tp input.TopicPartition, offset int64, key, value []byte) delivery {
	return delivery{Message: input.Message{TopicPartition: tp, Offset: offset, Key: truncate(key), Value: truncate(value)}}
}

// readHeader takes in what one of the message's headers says.
func (d *delivery) readHeader(key string, value []byte) {
	text, ours := strings.CutPrefix(strings.TrimSpace(string(value)), headerPrefix)
	switch {
	case key == typedHeader:
		d.Typed = true
	case key == poisonHeader && ours:
		d.poison, _ = strconv.Atoi(text)
		d.Poison = true
	case key == orderHeader && ours:
		number, sequence, _ := strings.Cut(text, " ")
		n, _ := strconv.ParseInt(number, 10, 32)
		d.KeyNumber = int32(n)
		d.Sequence, _ = strconv.ParseInt(sequence, 10, 64)
	}
}
