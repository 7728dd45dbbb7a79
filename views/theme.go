package views

import (
	"cmp"
	"image/color"

	"github.com/charmbracelet/x/ansi"
)

// colour is 0xRRGGBB; zero is the terminal's own.
type colour uint32

type style struct {
	fg, bg        colour
	bold, reverse bool
}

func (s style) bolder() style   { s.bold = true; return s }
func (s style) reversed() style { s.reverse = true; return s }

// on fills in the colours that s leaves open.
func (s style) on(page style) style {
	s.fg, s.bg = cmp.Or(s.fg, page.fg), cmp.Or(s.bg, page.bg)
	return s
}

func (s style) code() string {
	code := ansi.NewStyle().Reset().Reverse(s.reverse)
	if s.bold {
		code = code.Bold()
	}
	if s.fg != 0 {
		code = code.ForegroundColor(s.fg.rgb())
	}
	if s.bg != 0 {
		code = code.BackgroundColor(s.bg.rgb())
	}
	return code.String()
}

func (c colour) rgb() ansi.RGBColor {
	return ansi.RGBColor{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c)}
}

// Theme is a set of styles, named by meaning. Orange is kept for revocation and
// trouble, so no member has it. Text has a contrast of at least 4.5:1, and the
// greys are exact entries of the 256-colour palette, which would tint others.
type Theme struct {
	Name string

	page   style // painted only when the theme was asked for by name
	text   style
	strong style
	dim    style
	faint  style // lines and dots, never words
	calm   style
	warn   style
	flash  style
	cursor style

	members []colour
}

// The themes.
var (
	Dark = &Theme{
		Name: "dark", page: style{fg: 0xE4E4E4, bg: 0x121212},
		strong: style{bold: true}, dim: style{fg: 0xA8A8A8}, faint: style{fg: 0x585858},
		calm: style{fg: 0x56B4E9}, warn: style{fg: 0xFFB224, bold: true},
		flash: style{bg: 0x5F2C00}, cursor: style{bg: 0x303030},
		members: []colour{0x56B4E9, 0x4CD9A0, 0xC792EA, 0xFF8FB3, 0xC3DB62, 0x6FE0E6, 0x97A3FF, 0xD8C3A5},
	}
	Light = &Theme{
		Name: "light", page: style{fg: 0x1C1C1C, bg: 0xFFFFFF},
		strong: style{bold: true}, dim: style{fg: 0x585858}, faint: style{fg: 0xB2B2B2},
		calm: style{fg: 0x0069A6}, warn: style{fg: 0x8F4A00, bold: true},
		flash: style{bg: 0xFFD787}, cursor: style{bg: 0xEEEEEE},
		members: []colour{0x0069A6, 0x007350, 0x7B3FB0, 0xB22A63, 0x566B00, 0x006C78, 0x4050C8, 0x6B5B45},
	}
	Mono = &Theme{
		Name: "mono", strong: style{bold: true}, warn: style{bold: true},
		flash: style{reverse: true}, cursor: style{reverse: true}, members: []colour{0},
	}
	// Themes lists the themes in the order that the theme key goes through them.
	Themes = []*Theme{Dark, Light, Mono}
)

// Background is the colour that the theme paints the page, or nil.
func (t *Theme) Background() color.Color {
	if t.page.bg == 0 {
		return nil
	}
	return t.page.bg.rgb()
}

// member is the style of the nth member to arrive.
func (t *Theme) member(arrival int) style {
	return style{fg: t.members[arrival%len(t.members)]}
}
