package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"partiscope/kafka/group"
)

// maxHeader keeps a foreign file with no line feeds from being read whole.
const maxHeader = 1 << 20

// Reader reads a recording once, from its start.
type Reader struct {
	// Began is when the run began, in the zone that it ran in.
	Began time.Time
	// CutOff is set once the file has been found to end within a line.
	CutOff bool

	file   *os.File
	buffer *bufio.Reader
	line   []byte
	number int
}

// Open opens a recording and reads its header. Errors name the file.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, buffer: bufio.NewReaderSize(file, 64<<10)}
	if err := r.readHeader(); err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

// Inputs yields the inputs as it reads them. An error is the last thing yielded.
// Inputs share memory, and must not be changed.
func (r *Reader) Inputs() iter.Seq2[group.Input, error] {
	return func(yield func(group.Input, error) bool) {
		var decoder Decoder
		var limits limits
		for {
			data, ended, err := r.next(maxLine)
			if err == nil && len(data) == 0 {
				return
			}
			var in group.Input
			if err == nil {
				err = checkLine(data)
			}
			if err == nil {
				if in, err = decoder.Decode(data); err == nil {
					err = limits.check(in)
				} else if !ended && !json.Valid(data) {
					r.CutOff = true
					return
				}
			}
			if err != nil {
				yield(group.Input{}, fmt.Errorf("%s: cannot read line %d: %w", r.file.Name(), r.number, plainly(err)))
				return
			}
			if !yield(in, nil) {
				return
			}
		}
	}
}

// plainly rewords the JSON library's errors, which name Go types and quote the file.
func plainly(err error) error {
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is damaged at byte %d", bad.Offset)
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it has the wrong kind of value at byte %d", bad.Offset)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return errDate
	}
	return err
}

// next returns the next line that is not blank, or none at the end of the file,
// and whether a line feed ended it.
func (r *Reader) next(limit int) (data []byte, ended bool, err error) {
	for len(data) == 0 && err == nil {
		r.number++
		r.line, err = r.line[:0], bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			data, err = r.buffer.ReadSlice('\n')
			if len(r.line)+len(data) > limit+len("\r") {
				return nil, false, errLongLine
			}
			r.line = append(r.line, data...)
		}
		if data = r.line; r.number == 1 {
			data = bytes.TrimPrefix(data, []byte("\ufeff"))
		}
		data = bytes.TrimSpace(data)
	}
	if errors.Is(err, io.EOF) {
		return data, false, nil
	}
	return data, true, err
}

func (r *Reader) readHeader() error {
	refuse := func(format string, args ...any) error {
		return fmt.Errorf("%s %s", r.file.Name(), fmt.Sprintf(format, args...))
	}
	data, ended, err := r.next(maxHeader)
	if err != nil && !errors.Is(err, errLongLine) {
		return err
	}
	var first struct {
		header
		T    *float64 `json:"t"`
		Type string   `json:"type"`
	}
	// A later header may have other types, and its version is still worth telling.
	_ = json.Unmarshal(data, &first)
	began, dateErr := time.Parse(time.RFC3339, first.Began)
	switch {
	case len(data) == 0 && err == nil:
		return refuse("is empty")
	case bytes.HasPrefix(r.line, []byte("\x1f\x8b")):
		return refuse("is compressed with gzip; unpack it first")
	case bytes.HasPrefix(r.line, []byte("\xff\xfe")), bytes.HasPrefix(r.line, []byte("\xfe\xff")):
		return refuse("is UTF-16 text, and a recording is UTF-8")
	case first.T != nil && first.Type != "":
		return refuse("is the output of --json, not a recording; make one with --record")
	case first.Format == "" && !ended && bytes.HasPrefix(data, []byte(`{"format":"`+formatName)):
		return refuse("is cut off within its first line")
	case first.Format != formatName:
		return refuse("is not a partiscope recording")
	case first.Version > version:
		return refuse("is a version %d recording, and this partiscope reads up to version %d; use a newer partiscope", first.Version, version)
	case first.Version < 1 || dateErr != nil:
		return refuse("has a damaged first line")
	}
	r.Began = began
	return nil
}
