package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"partiscope/kafka/group"
	"partiscope/kafka/record"
	"partiscope/views/table"
)

// printEvents writes one line an event, for people or as JSON.
func (o *lookOptions) printEvents(out io.Writer, events []group.Event) error {
	var lines bytes.Buffer
	for _, e := range events {
		switch {
		case !o.only.allows(e):
		case o.json:
			if err := printJSON(&lines, e); err != nil {
				return err
			}
		case e.Type == group.EventScore:
			lines.WriteString("\n" + table.Scores(e.Scores))
		case e.Time.IsZero():
			fmt.Fprintf(&lines, "%5.1fs %s\n", e.At.Duration().Seconds(), e)
		default:
			fmt.Fprintf(&lines, "%s %s\n", e.Time.Format("15:04:05.0"), e)
		}
	}
	_, err := lines.WriteTo(out)
	return err
}

// printJSON writes value on one line, which is safe to show in a terminal.
func printJSON(out io.Writer, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		_, err = out.Write(append(record.AppendInert(nil, data), '\n'))
	}
	return err
}
