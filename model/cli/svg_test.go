package cli_test

import (
	"fmt"
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The picture's measures, in pixels. Monospaced fonts are about 0.6 em wide.
const (
	cellWidth, cellHeight = 10, 22
	fontSize, baseline    = 16.5, 16
	margin, titleHeight   = 12, 36
	fonts                 = `'JetBrains Mono','SF Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace`
)

// bars are the glyphs that are a stripe across the cell: its top and its height.
// Drawn as shapes, they join up whatever font the reader has.
var bars = map[string][2]int{
	"─": {11, 1}, "━": {9, 4}, "█": {0, 22}, "▀": {0, 11},
	"▁": {18, 2}, "▂": {15, 5}, "▃": {12, 8}, "▄": {10, 10}, "▅": {7, 13}, "▆": {4, 16}, "▇": {2, 18},
}

// shapes are the other glyphs that fonts disagree on, as paths from the cell's corner.
var shapes = map[string]string{
	"▲": "m5 6 4.5 9h-9z", "▶": "m1 6 9 5-9 5z", "◀": "m9 6v10l-9-5z", "◆": "m5 5.5 5 5-5 5-5-5z",
	"●": "m1 11a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
}

// drawSVG draws a frame, whose page must be painted, in a window.
func drawSVG(f frame, title string) string {
	var out strings.Builder
	page := f.cells[0][0].bg
	width, height := len(f.cells[0])*cellWidth+2*margin, len(f.cells)*cellHeight+2*margin+titleHeight
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="%s" font-size="%v">
<title>%s</title>
<rect x=".5" y=".5" width="%d" height="%d" rx="10" fill="%s" stroke="#444"/>
<path d="M1 %dV10.5a9.5 9.5 0 0 1 9.5-9.5H%d.5a9.5 9.5 0 0 1 9.5 9.5V%[9]dz" fill="#262626"/>
`, width, height, fonts, fontSize, html.EscapeString(title), width-1, height-1, page, titleHeight, width-11)
	for i, colour := range []string{"#ff5f57", "#febc2e", "#28c840"} {
		fmt.Fprintf(&out, `<circle cx="%d" cy="%d" r="6" fill="%s"/>`+"\n", 28+20*i, titleHeight/2, colour)
	}
	fmt.Fprintf(&out, `<text x="%d" y="23" font-size="13" text-anchor="middle" fill="#a8a8a8">%s</text>`+"\n", width/2, html.EscapeString(title))
	for y, row := range f.cells {
		fmt.Fprintf(&out, `<g transform="translate(%d %d)">`, margin, titleHeight+margin+y*cellHeight)
		drawRow(&out, row, page)
		out.WriteString("</g>\n")
	}
	return out.String() + "</svg>\n"
}

func drawRow(out *strings.Builder, row []cell, page rgb) {
	cells := make([]cell, len(row))
	for x, c := range row {
		if c.reverse {
			c.fg, c.bg = c.bg, c.fg
		}
		cells[x] = c
	}
	runs(cells, func(a, b cell) bool { return a.bg == b.bg }, func(x int, run []cell) {
		if run[0].bg != page {
			drawBar(out, x, len(run), bars["█"], run[0].bg)
		}
	})
	alike := func(a, b cell) bool {
		return a.fg == b.fg && a.bold == b.bold && (a.text == b.text || isText(a) && isText(b))
	}
	runs(cells, alike, func(x int, run []cell) { drawRun(out, x, run) })
}

// runs calls draw with each stretch of cells that are alike.
func runs(cells []cell, alike func(a, b cell) bool, draw func(x int, run []cell)) {
	for x := 0; x < len(cells); {
		end := x + 1
		for end < len(cells) && alike(cells[x], cells[end]) {
			end++
		}
		draw(x, cells[x:end])
		x = end
	}
}

func isText(c cell) bool {
	r, _ := utf8.DecodeRuneInString(c.text)
	return c.text != " " && (r < '─' || r > '▟') && shapes[c.text] == ""
}

func drawRun(out *strings.Builder, x int, run []cell) {
	c := run[0]
	switch {
	case c.text == " ":
	case bars[c.text] != [2]int{}:
		drawBar(out, x, len(run), bars[c.text], c.fg)
	case c.text == silent:
		drawDots(out, x, len(run), c.fg, 2)
	case c.text == revoking:
		drawDots(out, x, len(run), c.fg, 1)
	case c.text == revoked:
		fmt.Fprintf(out, `<path d="M%d 3%s" fill="none" stroke="%s" stroke-width="1.3"/>`, x*cellWidth, strings.Repeat("l10 16m-10 0 10-16", len(run)), c.fg)
	case shapes[c.text] != "":
		for i := range run {
			fmt.Fprintf(out, `<path d="M%d 0%s" fill="%s"/>`, (x+i)*cellWidth, shapes[c.text], c.fg)
		}
	default:
		drawWord(out, x, run)
	}
}

func drawBar(out *strings.Builder, x, cells int, bar [2]int, colour rgb) {
	fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`, x*cellWidth, bar[0], cells*cellWidth, bar[1], colour)
}

// drawDots shades cells with a chequer of dashed lines, on every step-th line.
func drawDots(out *strings.Builder, x, cells int, colour rgb, step int) {
	out.WriteString(`<path d="`)
	for line := 0; line < 9; line += step {
		shift := line / step % 2 * 2
		fmt.Fprintf(out, "M%d %dh%d", x*cellWidth+shift, 3+2*line, cells*cellWidth-shift)
	}
	fmt.Fprintf(out, `" stroke="%s" stroke-width="2" stroke-dasharray="2"/>`, colour)
}

// drawWord pins each letter to its cell. A renderer that takes only the first
// place still starts each word in the right one.
func drawWord(out *strings.Builder, x int, run []cell) {
	places := make([]string, len(run))
	for i := range run {
		places[i] = strconv.Itoa((x + i) * cellWidth)
	}
	weight := ""
	if run[0].bold {
		weight = ` font-weight="700"`
	}
	fmt.Fprintf(out, `<text x="%s" y="%d" fill="%s"%s>%s</text>`, strings.Join(places, " "), baseline, run[0].fg, weight, html.EscapeString(textOf(run)))
}
