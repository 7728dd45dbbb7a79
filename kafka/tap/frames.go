package tap

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
)

const (
	// A frame starts with its size. A request goes on with its key, version and
	// correlation id, and a response with its correlation id.
	sizeLength   = 4
	requestHead  = sizeLength + 2 + 2 + 4
	responseHead = sizeLength + 4
	// maxFrame is the largest that is decoded. A leader's list of 500 members and
	// 10,000 partitions takes a tenth of that.
	maxFrame = 2 << 20
	// keptBuffer is the largest buffer that a connection keeps between frames.
	keptBuffer = 1 << 10
)

// splitter finds the frames in one direction of a connection, however its bytes
// are cut up. It copies only those that are wanted.
type splitter struct {
	headLength int
	// wants is given a frame's head, without the size. handle is then given the
	// head and the rest, which it must not keep.
	wants  func(head []byte, size int) bool
	handle func(head, rest []byte)
	// lost is set once the frames can no longer be told apart, or should not be.
	lost *atomic.Bool

	mu     sync.Mutex
	head   [requestHead]byte
	filled int
	// left is how much of the frame is still to come after its head.
	left   int
	wanted bool
	rest   []byte
}

func (s *splitter) take(p []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(p) > 0 && !s.lost.Load() {
		if s.filled < s.headLength {
			n := copy(s.head[s.filled:s.headLength], p)
			if p, s.filled = p[n:], s.filled+n; s.filled < s.headLength || !s.begin() {
				return
			}
		}
		n := min(s.left, len(p))
		if s.wanted {
			s.rest = append(s.rest, p[:n]...)
		}
		if p, s.left = p[n:], s.left-n; s.left == 0 {
			s.end()
		}
	}
}

func (s *splitter) begin() bool {
	size := int(int32(binary.BigEndian.Uint32(s.head[:])))
	if size < s.headLength-sizeLength {
		s.lost.Store(true)
		return false
	}
	s.left, s.wanted = size-(s.headLength-sizeLength), s.wants(s.head[sizeLength:s.headLength], size)
	return true
}

func (s *splitter) end() {
	if s.wanted {
		s.handle(s.head[sizeLength:s.headLength], s.rest)
	}
	if s.filled, s.rest = 0, s.rest[:0]; cap(s.rest) > keptBuffer {
		s.rest = nil
	}
}
