package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"partiscope/kafka/group"
)

// private keeps a cluster's hosts and names from the machine's other users.
const private = 0o600

// Options say how to record.
type Options struct {
	// Overwrite allows an existing file to be replaced.
	Overwrite bool
	// KeepTyped keeps what the user typed even on a real cluster.
	KeepTyped bool
	// Began is when the run began. Zero means now.
	Began time.Time
}

// Writer writes a recording. It is safe for concurrent use.
type Writer struct {
	options Options
	file    *os.File
	// created means that the file was not there before, and regular that it is
	// no device or pipe.
	created, regular bool

	mu       sync.Mutex
	encoder  Encoder
	limits   limits
	embedded bool
	started  bool
	closed   bool
	version  int // in the header
	size     int64
	err      error
}

// Create opens a recording. The error is fs.ErrExist if a file is there and may
// not be overwritten. One that may be is left as it is until the first input.
func Create(path string, o Options) (*Writer, error) {
	if o.Began.IsZero() {
		o.Began = time.Now()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
	if err == nil {
		return &Writer{options: o, file: file, created: true, regular: true}, nil
	}
	if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// A stream has nothing to lose, and a directory has a better error to give.
	info, statErr := os.Stat(path)
	regular := statErr != nil || info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe|fs.ModeDir) == 0
	if regular && !o.Overwrite {
		return nil, err
	}
	if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, private); err != nil {
		return nil, err
	}
	return &Writer{options: o, file: file, regular: regular}, nil
}

// Write hands inputs to the operating system at once, so that they outlive the
// process. After an error the file ends with a whole line, and takes no more.
func (w *Writer) Write(inputs []group.Input) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil || len(inputs) == 0 {
		return w.err
	}
	if !w.started {
		if w.err = w.start(inputs[0]); w.err != nil {
			return w.err
		}
	}
	if w.err = w.raiseVersion(inputs); w.err != nil {
		return w.err
	}
	lines, err := w.encode(inputs)
	w.err = cmp.Or(w.put(lines), err)
	return w.err
}

// Close closes the file. It may be called more than once.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil
	}
	w.closed = true
	var err error
	if w.created && !w.started {
		err = w.putHeader()
	}
	return cmp.Or(err, w.file.Close())
}

// Discard is for a run that failed to start, before or after Close. If no input
// was written it leaves things as Create found them.
func (w *Writer) Discard() {
	_ = w.Close() // the run's own error is the one to tell
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.created && !w.started {
		w.created = false
		_ = os.Remove(w.file.Name())
	}
}

func (w *Writer) start(first group.Input) error {
	// A stream's header cannot be raised later, and any playground will need that.
	if !w.regular && first.Setup != nil && !first.Setup.Watching() {
		w.version = version
	}
	if w.regular && !w.created {
		if err := w.file.Truncate(0); err != nil {
			return err
		}
		_ = w.file.Chmod(private) // some file systems have no modes
	}
	err := w.putHeader()
	w.started = err == nil
	return err
}

// raiseVersion rewrites the header, whose length stays the same, ahead of the first
// input that its version lacks.
func (w *Writer) raiseVersion(inputs []group.Input) error {
	before := w.version
	for _, in := range inputs {
		w.version = max(w.version, versionOf(in))
	}
	if w.version == before || !w.regular {
		return nil
	}
	data, err := w.header()
	if err == nil {
		_, err = w.file.WriteAt(data, 0)
	}
	return err
}

func (w *Writer) header() ([]byte, error) {
	return json.Marshal(header{Format: formatName, Version: w.version, Began: w.options.Began.Format(time.RFC3339Nano)})
}

func (w *Writer) putHeader() error {
	w.version = max(w.version, 1)
	data, err := w.header()
	if err != nil {
		return err
	}
	return w.put(append(data, '\n'))
}

// put writes whole lines, and takes back the part of one that did not fit.
func (w *Writer) put(lines []byte) error {
	n, err := w.file.Write(lines)
	w.size += int64(bytes.LastIndexByte(lines[:n], '\n') + 1)
	if err != nil && w.regular {
		_ = w.file.Truncate(w.size) // failing that, it reads as cut off
	}
	return err
}

// encode returns the lines of the inputs, up to one that cannot be recorded.
func (w *Writer) encode(inputs []group.Input) (lines []byte, err error) {
	for _, in := range inputs {
		if s := in.Setup; s != nil && (s.Watching() || s.Replaces != "") {
			w.encoder = Encoder{} // or it would hold on to every group that there has been
		}
		whole := len(lines)
		if err = w.limits.check(in); err == nil {
			lines, err = w.encoder.Append(lines, w.redact(in))
		}
		if len(lines)-whole > maxLine {
			err = errLongLine
		}
		err = cmp.Or(err, checkLine(lines[whole:]))
		if err != nil {
			return lines[:whole], fmt.Errorf("an input cannot be recorded: %w", err)
		}
	}
	return lines, nil
}

// redact leaves out the contents of a real cluster's messages.
func (w *Writer) redact(in group.Input) group.Input {
	if in.Setup != nil {
		w.embedded = in.Setup.Embedded
	}
	if in.Traffic == nil || w.embedded {
		return in
	}
	blank := func(m group.Message) group.Message {
		if !m.Typed || !w.options.KeepTyped {
			m.Key, m.Value = "", ""
		}
		return m
	}
	t := *in.Traffic
	t.Sent, t.Processed = each(t.Sent, blank), each(t.Processed, blank)
	in.Traffic = &t
	return in
}
