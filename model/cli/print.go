package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"partiscope/kafka/group"
	"partiscope/model/record"
	"partiscope/views/report"
)

// printEvents writes one line an event, for people or as JSON.
func printEvents(out io.Writer, events []group.Event, asJSON bool) error {
	var lines bytes.Buffer
	for _, e := range events {
		if e.Type == group.EventScore && !asJSON {
			lines.WriteString("\n" + report.Scores(e.Scores))
		} else if !asJSON {
			fmt.Fprintf(&lines, "%5.1fs %s\n", e.At.Duration().Seconds(), e)
		} else if err := printJSON(&lines, e); err != nil {
			return err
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
