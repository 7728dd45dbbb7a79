package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf16"

	"partiscope/kafka/group"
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

// printJSON writes value on one line. JSON allows raw DEL, C1 controls and
// direction overrides in strings, but a terminal acts on them, so they are
// escaped too.
func printJSON(out io.Writer, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(data, func(b byte) bool { return b > '~' }) {
		_, err = out.Write(append(data, '\n'))
		return err
	}
	var line bytes.Buffer
	for _, r := range string(data) {
		if unicode.IsGraphic(r) {
			line.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&line, `\u%04x`, unit)
		}
	}
	line.WriteByte('\n')
	_, err = line.WriteTo(out)
	return err
}
