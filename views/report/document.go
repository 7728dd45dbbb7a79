package report

import (
	"cmp"
	"fmt"
	"slices"

	"partiscope/kafka/text"
)

// document is the write-up before it has a format. All its strings are plain text.
type document struct {
	Title, Subtitle string
	Blocks          []block
	// depth is the level of the next heading, less one.
	depth int
}

// block has one of its parts set, and Level with a Heading.
type block struct {
	Heading string
	Level   int
	// Lead is the sentence that matters most.
	Lead    string
	Text    string
	Note    string
	Warning string
	Items   []string
	Table   *table
	Entry   *entryBlock
	// Figures and Chart are for HTML only, and add to what the text says.
	Figures []figure
	Chart   *chart
}

// entryBlock is one fault or rollout: a heading, and facts under it.
type entryBlock struct {
	Level int
	Tone  tone
	// Badge is the report's own word for what it is.
	Badge, Title string
	Facts        []fact
	// Commands belong to the last fact. They are never shortened, which would change what they do.
	Commands []string
}

// tone is the class of an entry in HTML: a severity, or calm.
type tone string

const calm tone = "calm"

type fact struct{ Label, Text string }

// figure is a headline number.
type figure struct{ Value, Label, Range string }

type table struct {
	Columns []column
	Rows    [][]string
}

type column struct {
	Title string
	Kind  columnKind
}

// columnKind is also the class of the column's cells in HTML.
type columnKind string

const (
	prose   columnKind = "prose"
	numeric columnKind = "numeric"
	instant columnKind = "instant"
	bounds  columnKind = "bounds"
)

func (d *document) add(b block) { d.Blocks = append(d.Blocks, b) }

func (d *document) text(format string, args ...any) { d.add(block{Text: fmt.Sprintf(format, args...)}) }

func (d *document) note(format string, args ...any) { d.add(block{Note: fmt.Sprintf(format, args...)}) }

// section puts what write adds under a heading.
func (d *document) section(heading string, write func()) {
	d.depth++
	d.add(block{Heading: heading, Level: d.depth + 1})
	write()
	d.depth--
}

// entry leaves out the facts that are empty.
func (d *document) entry(t tone, badge, title string, facts []fact, commands ...string) {
	facts = slices.DeleteFunc(facts, func(f fact) bool { return f.Text == "" })
	d.add(block{Entry: &entryBlock{d.depth + 2, t, badge, title, facts, commands}})
}

// table leaves out the columns that are empty in every row. In the others, an
// empty figure is zero.
func (d *document) table(columns []column, rows [][]string) {
	t := &table{Rows: make([][]string, len(rows))}
	for x, c := range columns {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[x] != "" }) {
			continue
		}
		t.Columns = append(t.Columns, c)
		for y, row := range rows {
			t.Rows[y] = append(t.Rows[y], cmp.Or(row[x], text.If(c.Kind == numeric, "0")))
		}
	}
	d.add(block{Table: t})
}

// keepHeaviest keeps the n items that weigh the most, in their order. Among equals
// the earlier are kept.
func keepHeaviest[T any, W cmp.Ordered](items []T, n int, weight func(T) W) []T {
	if len(items) <= n {
		return items
	}
	places, weights := make([]int, len(items)), make([]W, len(items))
	for i, item := range items {
		places[i], weights[i] = i, weight(item)
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a-b) })
	slices.Sort(places[:n])
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[places[i]]
	}
	return kept
}
