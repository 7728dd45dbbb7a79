package frame

import (
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// After its size, a request starts with its key, version and correlation id, and a
	// response with its correlation id.
	requestHeadLength  = sizeLength + 2 + 2 + 4
	responseHeadLength = sizeLength + 4
	// keptBuffer is the largest buffer that a Splitter keeps between frames.
	keptBuffer = 1 << 10
)

// Head is the fixed start of a frame.
type Head struct {
	// Size is the length of the frame, less the four bytes that say so.
	Size        int
	Correlation int32
	// Only a request has a Key and a Version.
	Key     kmsg.Key
	Version int16
}

// Splitter finds the frames in one direction of a connection, however its bytes are
// cut up. It is not safe for concurrent use.
type Splitter struct {
	// Requests is set for the bytes that a client sends, and not for a broker's.
	Requests bool
	// Wants says whether to collect a frame. If it is nil, none is.
	Wants func(Head) bool
	// Ended is called at the end of each frame. The frame is nil unless it was wanted,
	// and is valid only during the call.
	Ended func(head Head, frame []byte)

	// buffer has the head so far and, if the frame is wanted, the rest so far.
	buffer []byte
	head   Head
	wanted bool
	// left is how much of the frame is still to come after its head.
	left int
	// lost is set by an impossible size, after which frames cannot be told apart.
	lost bool
}

// Take reads the next bytes of the connection.
func (s *Splitter) Take(p []byte) {
	for len(p) > 0 && !s.lost {
		if missing := s.headLength() - len(s.buffer); missing > 0 {
			n := min(missing, len(p))
			s.buffer, p = append(s.buffer, p[:n]...), p[n:]
			if n < missing {
				return
			}
			s.beginFrame()
			if s.lost {
				return
			}
		}
		n := min(s.left, len(p))
		if s.wanted {
			s.buffer = append(s.buffer, p[:n]...)
		}
		p, s.left = p[n:], s.left-n
		if s.left == 0 {
			s.endFrame()
		}
	}
}

func (s *Splitter) headLength() int {
	if s.Requests {
		return requestHeadLength
	}
	return responseHeadLength
}

func (s *Splitter) beginFrame() {
	reader := kbin.Reader{Src: s.buffer}
	s.head = Head{Size: int(reader.Int32())}
	if s.Requests {
		s.head.Key, s.head.Version = kmsg.Key(reader.Int16()), reader.Int16()
	}
	s.head.Correlation = reader.Int32()
	s.left = s.head.Size - (s.headLength() - sizeLength)
	s.lost = s.left < 0
	s.wanted = !s.lost && s.Wants != nil && s.Wants(s.head)
}

func (s *Splitter) endFrame() {
	if s.wanted {
		s.Ended(s.head, s.buffer)
	} else {
		s.Ended(s.head, nil)
	}
	s.buffer = s.buffer[:0]
	if cap(s.buffer) > keptBuffer {
		s.buffer = nil
	}
}
