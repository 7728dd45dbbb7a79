package views

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"partiscope/kafka/group"
)

// canvas is a screenful of cells. All text reaches the terminal through it, so
// nothing can overflow the window or smuggle in an escape sequence.
type canvas struct {
	width, height int
	cells         []cell
	ascii         bool
}

type cell struct {
	// text is empty in a blank cell, and wideTail behind a wide character.
	text  string
	style style
}

const wideTail = "\x00"

// asciiFor has a one-cell stand-in for each glyph that the views use.
var asciiFor = map[rune]string{
	'█': "#", '▇': "#", '▆': "*", '▅': "+", '▄': "=", '▃': "-", '▂': ".", '▁': "_", '▀': " ",
	'▒': "~", '░': ":", '╳': "X", '▷': ">", '·': ".", '━': "=", '─': "-",
	'▲': "^", '◀': "<", '▶': ">", '◆': "*", '●': "o", '○': "o", '…': "~",
	'×': "x", '✓': "+", '»': ">", '←': "<", '→': ">", '↑': "^", '↓': "v",
}

// area is a rectangle of a canvas. Drawing outside it is dropped.
type area struct {
	*canvas
	x, y, w, h int
}

func newArea(width, height int, ascii bool) area {
	return area{&canvas{width, height, make([]cell, width*height), ascii}, 0, 0, width, height}
}

// sub is the part of a from (x, y), at most w by h.
func (a area) sub(x, y, w, h int) area {
	x, y = min(max(x, 0), a.w), min(max(y, 0), a.h)
	return area{a.canvas, a.x + x, a.y + y, min(max(w, 0), a.w-x), min(max(h, 0), a.h-y)}
}

// rows is the h lines of a from y on.
func (a area) rows(y, h int) area { return a.sub(0, y, a.w, h) }

func (a area) line(y int) []cell {
	if y < 0 || y >= a.h {
		return nil
	}
	start := (a.y+y)*a.width + a.x
	return a.cells[start : start+a.w]
}

// put draws text at (x, y), and returns the column after it.
func (a area) put(x, y int, text string, st style) int {
	line := a.line(y)
	text = group.Printable(text)
	for i := 0; i < len(text) && x < len(line); {
		r, size := utf8.DecodeRuneInString(text[i:])
		glyph, cells := text[i:i+size], runeWidth(r)
		i += size
		if a.ascii && r >= utf8.RuneSelf {
			if glyph = asciiFor[r]; glyph == "" {
				glyph = "?"
			}
		}
		switch {
		case x < 0 || x+cells > len(line):
		case cells == 0:
			// A variation selector would change the width of what it follows.
			if x > 0 && !a.ascii && r != '\ufe0f' && line[x-1].text != wideTail {
				line[x-1].text += glyph
			}
		case cells == 2 && a.ascii:
			line[x], line[x+1] = cell{glyph, st}, cell{glyph, st}
		case cells == 2:
			line[x], line[x+1] = cell{glyph, st}, cell{wideTail, st}
		default:
			line[x] = cell{glyph, st}
		}
		x += cells
	}
	return x
}

// span is text in one style.
type span struct {
	text  string
	style style
}

// spans draws parts one after another, ending in … if they do not fit.
func (a area) spans(x, y int, parts ...span) int {
	for _, part := range parts {
		x = a.put(x, y, clip(part.text, a.w-x), part.style)
	}
	return x
}

// right draws parts so that they end at the right edge.
func (a area) right(y int, parts ...span) {
	a.spans(max(0, a.w-spansWidth(parts)), y, parts...)
}

func (a area) centre(y int, text string, st style) {
	text = clip(text, a.w)
	a.put((a.w-width(text))/2, y, text, st)
}

func (a area) fill(y int, glyph string, st style) {
	a.put(0, y, strings.Repeat(glyph, a.w), st)
}

// tint lays a background, or reverse video, under what is drawn.
func (a area) tint(st style) {
	for y := range a.h {
		line := a.line(y)
		for x := range line {
			if cell := &line[x].style; !cell.reverse {
				cell.bg, cell.reverse = st.bg, st.reverse
			}
		}
	}
}

// render turns the canvas into lines of styled text, on the page's colours.
func (c *canvas) render(page style) string {
	var out strings.Builder
	out.Grow(2 * len(c.cells))
	codes := map[style]string{}
	for y := range c.height {
		line := c.cells[y*c.width : (y+1)*c.width]
		var current style
		for x, cell := range line {
			text := cell.text
			// Drawing over half of a wide character leaves the other half.
			switch {
			case text == wideTail && x > 0 && isWide(line[x-1].text):
				continue
			case text == "" || text == wideTail || isWide(text) && (x+1 == len(line) || line[x+1].text != wideTail):
				text = " "
			}
			if st := cell.style.on(page); st != current {
				if codes[st] == "" {
					codes[st] = st.code()
				}
				out.WriteString(codes[st])
				current = st
			}
			out.WriteString(text)
		}
		if current != (style{}) {
			out.WriteString(ansi.ResetStyle)
		}
		if y < c.height-1 {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func isWide(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return len(text) > 1 && runeWidth(r) == 2
}

func runeWidth(r rune) int {
	// Latin, box drawing and block elements are nearly all that is ever drawn.
	if r < 0x300 || 0x2500 <= r && r < 0x25fd {
		return 1
	}
	return ansi.StringWidthWc(string(r))
}
