package cli

import (
	"bufio"
	"bytes"
	"io"
	"strconv"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// printDescription writes one line of JSON. The partitions are written as they
// come: for a large group, to build them all for encoding/json took a quarter of
// the command's time.
func printDescription(out io.Writer, d *group.Description) error {
	var head bytes.Buffer
	if err := printJSON(&head, descriptionToJSON(d)); err != nil {
		return err
	}
	w := &fieldWriter{bufio.NewWriterSize(out, 64<<10), map[string][]byte{}}
	w.put(bytes.TrimSuffix(head.Bytes(), []byte("}\n")))
	w.literal(`,"partitions":[`)
	for i := range d.Partitions {
		if i > 0 {
			w.literal(",")
		}
		p := &d.Partitions[i]
		w.text(`{"topic":`, p.Topic)
		w.number(`,"partition":`, input.Known(int64(p.Partition)))
		w.member(`,"owner":`, p.Owner)
		w.literal(`,"holders":[`)
		comma := ""
		for _, m := range d.Holders(p) {
			w.text(comma, m.ID)
			comma = ","
		}
		w.member(`],"target":`, p.Target)
		if task, read := d.Topology.TaskOf(p.TopicPartition); read {
			w.text(`,"task":`, task.String())
		}
		w.number(`,"committed":`, p.Committed)
		w.number(`,"start":`, p.Start)
		w.number(`,"end":`, p.End)
		w.number(`,"lag":`, p.Lag())
		if note := p.Note(); note != "" {
			w.text(`,"note":`, note)
		} else {
			w.literal(`,"note":null`)
		}
		w.literal("}")
	}
	w.literal("]}\n")
	return w.out.Flush()
}

// fieldWriter writes JSON values, each after its key. A failure waits for Flush.
type fieldWriter struct {
	out *bufio.Writer
	// quoted has the JSON of each text so far, since topics and ids repeat.
	quoted map[string][]byte
}

func (w *fieldWriter) put(data []byte) { _, _ = w.out.Write(data) }

func (w *fieldWriter) literal(json string) { _, _ = w.out.WriteString(json) }

func (w *fieldWriter) text(key, text string) {
	quoted, known := w.quoted[text]
	if !known {
		var line bytes.Buffer
		_ = printJSON(&line, text) // any string can be encoded
		quoted = bytes.TrimSuffix(line.Bytes(), []byte("\n"))
		w.quoted[text] = quoted
	}
	w.literal(key)
	w.put(quoted)
}

func (w *fieldWriter) member(key string, m *input.PolledMember) {
	if m != nil {
		w.text(key, m.ID)
		return
	}
	w.literal(key)
	w.literal("null")
}

func (w *fieldWriter) number(key string, n input.Offset) {
	w.literal(key)
	if n.Known {
		w.put(strconv.AppendInt(w.out.AvailableBuffer(), n.N, 10))
	} else {
		w.literal("null")
	}
}
