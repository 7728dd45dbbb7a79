// Package frame reads and writes the frames of Kafka's protocol. A frame is a four-byte
// size, a header, and one request or response. Every frame here includes its size.
package frame

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const sizeLength = 4

// ErrNotKafka means that some bytes are not the frame that was expected.
var ErrNotKafka = errors.New("what was sent is not Kafka's protocol")

// Read reads one frame of at most limit bytes. The first bytes of HTTP or TLS read as
// a size of hundreds of megabytes, so a limit below that also turns those away.
func Read(r io.Reader, limit int) ([]byte, error) {
	var prefix [sizeLength]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if int64(size) > int64(limit) {
		return nil, ErrNotKafka
	}
	frame := make([]byte, sizeLength+size)
	copy(frame, prefix[:])
	_, err := io.ReadFull(r, frame[sizeLength:])
	return frame, err
}

// Request is a request whose header has been read.
type Request struct {
	Correlation int32
	ClientID    string
	// Message has the request's type and version. Its fields are set by Decode.
	Message kmsg.Request
	body    []byte
}

// ParseRequest reads the header of a request.
func ParseRequest(frame []byte) (Request, error) {
	reader := kbin.Reader{Src: frame}
	reader.Span(sizeLength)
	r := Request{Message: kmsg.RequestForKey(reader.Int16())}
	if r.Message == nil {
		return Request{}, ErrNotKafka
	}
	r.Message.SetVersion(reader.Int16())
	r.Correlation = reader.Int32()
	if clientID := reader.NullableString(); clientID != nil {
		r.ClientID = *clientID
	}
	if r.Message.IsFlexible() {
		kmsg.SkipTags(&reader)
	}
	if !reader.Ok() {
		return Request{}, ErrNotKafka
	}
	r.body = reader.Src
	return r, nil
}

// Decode fills in r.Message, which may then share memory with the frame.
func (r Request) Decode() error {
	if version := r.Message.GetVersion(); version < 0 || version > r.Message.MaxVersion() || r.Message.ReadFrom(r.body) != nil {
		return ErrNotKafka
	}
	return nil
}

// Encode returns the frame of a request.
func (r Request) Encode() []byte {
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID(r.ClientID)).AppendRequest(nil, r.Message, r.Correlation)
}

// Correlation returns the correlation id of a response, or 0 if the frame is too short for one.
func Correlation(response []byte) int32 {
	reader := kbin.Reader{Src: response}
	reader.Span(sizeLength)
	return reader.Int32()
}

// DecodeResponse fills in a response, whose version must be that of its request.
func DecodeResponse(frame []byte, response kmsg.Response) error {
	reader := kbin.Reader{Src: frame}
	reader.Span(responseHeadLength)
	if hasHeaderTags(response) {
		kmsg.SkipTags(&reader)
	}
	if !reader.Ok() || response.ReadFrom(reader.Src) != nil {
		return ErrNotKafka
	}
	return nil
}

// EncodeResponse returns the frame of a response.
func EncodeResponse(correlation int32, response kmsg.Response) []byte {
	frame := kbin.AppendInt32(make([]byte, sizeLength), correlation)
	if hasHeaderTags(response) {
		frame = append(frame, 0)
	}
	frame = response.AppendTo(frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-sizeLength))
	return frame
}

// hasHeaderTags is false for ApiVersions at any version, since a client reads that
// answer before it knows which versions the broker has.
func hasHeaderTags(response kmsg.Response) bool {
	return response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16()
}
