package e2e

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
	"▁": {19, 3}, "▂": {16, 6}, "▃": {14, 8}, "▄": {11, 11}, "▅": {8, 14}, "▆": {5, 17}, "▇": {3, 19},
}

// shapes are the other glyphs that fonts disagree on, as paths from the cell's corner.
var shapes = map[string]string{
	"▌": "m0 0h5v22h-5z", "▲": "m5 6 4.5 9h-9z", "▶": "m1 6 9 5-9 5z", "◀": "m9 6v10l-9-5z", "◆": "m5 5.5 5 5-5 5-5-5z",
	"●": "m1 11a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "│": "m4.5 0h1v22h-1z", "┃": "m3 0h4v22h-4z", "┊": "m4.5 2h1v4h-1zm0 11h1v4h-1z",
	"┤": "m4.5 0h1v22h-1v-10h-4.5v-1h4.5z", "┴": "m0 11h4.5v-6h1v6h4.5v1h-10z", "└": "m4.5 0h1v11h4.5v1h-5.5z",
	"╭": "m4.5 22v-6q0-5 5.5-5v1q-4.5 0-4.5 4v6z", "╮": "m5.5 22v-6q0-5-5.5-5v1q4.5 0 4.5 4v6z",
	"╰": "m4.5 0v7q0 5 5.5 5v-1q-4.5 0-4.5-4v-7z", "╯": "m5.5 0v7q0 5-5.5 5v-1q4.5 0 4.5-4v-7z",
}

// drawWindow puts content in a window of the size of a frame, whose page must be
// painted.
func drawWindow(f frame, title, content string) string {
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
	fmt.Fprintf(&out, "<g transform=\"translate(%d %d)\">\n%s</g>\n</svg>\n", margin, titleHeight+margin, content)
	return out.String()
}

// element is a word or a shape, in its place on the screen.
type element struct {
	svg        string
	background bool
}

func drawFrame(f frame) (elements []element) {
	for y, row := range f.cells {
		elements = append(elements, drawRow(y*cellHeight, row, f.cells[0][0].bg)...)
	}
	return elements
}

func drawRow(top int, row []cell, page rgb) (elements []element) {
	cells := make([]cell, len(row))
	for x, c := range row {
		if c.reverse {
			c.fg, c.bg = c.bg, c.fg
		}
		cells[x] = c
	}
	runs(cells, func(a, b cell) bool { return a.bg == b.bg }, func(x int, run []cell) {
		if run[0].bg != page {
			elements = append(elements, element{drawBar(x*cellWidth, top, len(run), bars["█"], run[0].bg), true})
		}
	})
	alike := func(a, b cell) bool {
		return a.fg == b.fg && a.bold == b.bold && (a.text == b.text || isText(a) && isText(b))
	}
	runs(cells, alike, func(x int, run []cell) {
		if run[0].text != " " {
			elements = append(elements, element{svg: drawRun(x*cellWidth, top, run)})
		}
	})
	return elements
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

func drawRun(left, top int, run []cell) string {
	switch c := run[0]; {
	case bars[c.text] != [2]int{}:
		return drawBar(left, top, len(run), bars[c.text], c.fg)
	case c.text == silent:
		return drawDots(left, top, len(run), c.fg, 2)
	case c.text == revoking:
		return drawDots(left, top, len(run), c.fg, 1)
	case c.text == revoked:
		return fmt.Sprintf(`<path d="M%d %d%s" fill="none" stroke="%s" stroke-width="1.3"/>`, left, top+3, strings.Repeat("l10 16m-10 0 10-16", len(run)), c.fg)
	case shapes[c.text] != "":
		var path strings.Builder
		for i := range run {
			fmt.Fprintf(&path, "M%d %d%s", left+i*cellWidth, top, shapes[c.text])
		}
		return fmt.Sprintf(`<path d="%s" fill="%s"/>`, &path, c.fg)
	}
	return drawWord(left, top, run)
}

func drawBar(left, top, cells int, bar [2]int, colour rgb) string {
	// Tall bars must meet without a seam. Thin ones would vanish when scaled down.
	edges := ""
	if bar[1] > bars["━"][1] {
		edges = ` shape-rendering="crispEdges"`
	}
	return fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"%s/>`, left, top+bar[0], cells*cellWidth, bar[1], colour, edges)
}

// drawDots shades cells with a chequer of dashed lines, on every step-th line.
func drawDots(left, top, cells int, colour rgb, step int) string {
	var path strings.Builder
	for line := 0; line < 9; line += step {
		shift := line / step % 2 * 2
		fmt.Fprintf(&path, "M%d %dh%d", left+shift, top+3+2*line, cells*cellWidth-shift)
	}
	return fmt.Sprintf(`<path d="%s" stroke="%s" stroke-width="2" stroke-dasharray="2"/>`, &path, colour)
}

// drawWord pins each letter to its cell. A renderer that takes only the first
// place still starts each word in the right one.
func drawWord(left, top int, run []cell) string {
	places := make([]string, len(run))
	for i := range run {
		places[i] = strconv.Itoa(left + i*cellWidth)
	}
	weight := ""
	if run[0].bold {
		weight = ` font-weight="700"`
	}
	return fmt.Sprintf(`<text x="%s" y="%d" fill="%s"%s>%s</text>`, strings.Join(places, " "), top+baseline, run[0].fg, weight, html.EscapeString(textOf(run)))
}
