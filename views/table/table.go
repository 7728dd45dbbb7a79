// Package table lays out what the one-shot commands print. It is pure: plain
// data in, text out.
package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// missing stands for what is unknown or absent, as in Kafka's tools. A cell is
// never blank, so that a script can split a line at spaces.
const missing = "-"

// noteColumn comes last, because it alone can be blank or have several words.
const noteColumn = "NOTE"

// widestColumn is a little over the longest topic name. A group's name can be
// 32,767 bytes, and one such must not pad every other row.
const widestColumn = 256

// column is a heading, and how to get the cell under it from a row.
type column[R any] struct {
	heading string
	cell    func(R) string
}

// render aligns the rows under the headings. With no notes it has no column for
// them.
func render[R any](rows []R, columns []column[R], note func(R) string) string {
	cells, widths := make([]string, 0, (len(rows)+1)*len(columns)), make([]int, len(columns))
	add := func(i int, cell string) {
		cells = append(cells, cell)
		if w := width(cell); w <= widestColumn {
			widths[i] = max(widths[i], w)
		}
	}
	for i, c := range columns {
		add(i, c.heading)
	}
	notes := make([]string, len(rows)+1)
	for r, row := range rows {
		for i, c := range columns {
			add(i, cmp.Or(text.Printable(c.cell(row)), missing))
		}
		if notes[r+1] = text.Printable(note(row)); notes[r+1] != "" {
			notes[0] = noteColumn
		}
	}

	const gap = 2
	var out strings.Builder
	spaces := strings.Repeat(" ", slices.Max(widths)+gap)
	for r, note := range notes {
		pad := 0
		for i, cell := range cells[r*len(columns):][:len(columns)] {
			out.WriteString(spaces[:pad])
			out.WriteString(cell)
			pad = max(0, widths[i]-width(cell)) + gap
		}
		if note != "" {
			out.WriteString(spaces[:pad])
			out.WriteString(note)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// width measures printable text. Nearly all of it is ASCII, which needs no tables.
func width(text string) int {
	for i := range len(text) {
		if text[i] > '~' {
			return ansi.StringWidth(text)
		}
	}
	return len(text)
}

func number[N int | int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func offset(o input.Offset) string { return text.If(o.Known, number(o.N)) }
