package views

import (
	"image/color"

	"charm.land/lipgloss/v2"

	"partiscope/views/internal/ui"
)

// Theme is a set of styles, named by meaning. Orange is kept for revocation and
// trouble, so no member has it. Text has a contrast of at least 4.5:1, and the
// greys are exact entries of the 256-colour palette, which would tint others.
type Theme struct {
	Name string

	page       *ui.Style // painted only when the theme was asked for by name
	dim        *ui.Style
	faint      *ui.Style // lines and dots, never words
	calm, warn *ui.Style
	// chart fills bars, and busy those of a time of rebalancing.
	chart, busy *ui.Style
	// flash and cursor go under a row, and caption under a lesson's words.
	flash, cursor, caption *ui.Style
	// button and wrong go on the caption.
	button, wrong *ui.Style
	members       []*ui.Style
}

// The themes.
var (
	Dark = &Theme{
		Name: "dark", page: ink("#E4E4E4").With(paper("#121212")),
		dim: ink("#A8A8A8"), faint: ink("#585858"), calm: ink("#56B4E9"), warn: ink("#FFB224").Bold(),
		chart: ink("#3B7FAB"), busy: ink("#E69F00"),
		flash: paper("#4A2400"), cursor: paper("#303030"), caption: ink("#FFFFFF").With(paper("#005F87")),
		button: ink("#AFD7FF"), wrong: ink("#FFD787").Bold(),
		members: inks("#56B4E9", "#4CD9A0", "#C792EA", "#FF8FB3", "#C3DB62", "#6FE0E6", "#97A3FF", "#D8C3A5"),
	}
	Light = &Theme{
		Name: "light", page: ink("#1C1C1C").With(paper("#FFFFFF")),
		dim: ink("#585858"), faint: ink("#B2B2B2"), calm: ink("#0069A6"), warn: ink("#8F4A00").Bold(),
		chart: ink("#6FAFD7"), busy: ink("#E69F00"),
		flash: paper("#FFE3AF"), cursor: paper("#EEEEEE"), caption: ink("#FFFFFF").With(paper("#00386B")),
		button: ink("#AFD7FF"), wrong: ink("#FFD787").Bold(),
		members: inks("#0069A6", "#007350", "#7B3FB0", "#B22A63", "#566B00", "#006C78", "#4050C8", "#6B5B45"),
	}
	Mono = &Theme{
		Name: "mono", page: ui.Plain, dim: ui.Plain, faint: ui.Plain, calm: ui.Plain, warn: ui.Bold, chart: ui.Plain, busy: ui.Plain,
		flash: ui.Reverse, cursor: ui.Reverse, caption: ui.Reverse, button: ui.Plain, wrong: ui.Bold, members: []*ui.Style{ui.Plain},
	}
	// Themes lists the themes in the order that the theme key goes through them.
	Themes = []*Theme{Dark, Light, Mono}
)

func ink(hex string) *ui.Style {
	return ui.NewStyle(lipgloss.NewStyle().Foreground(lipgloss.Color(hex)))
}

func paper(hex string) *ui.Style {
	return ui.NewStyle(lipgloss.NewStyle().Background(lipgloss.Color(hex)))
}

func inks(colours ...string) (styles []*ui.Style) {
	for _, hex := range colours {
		styles = append(styles, ink(hex))
	}
	return styles
}

// Background is the colour that the theme paints the page, or nil.
func (t *Theme) Background() color.Color {
	if t.page == ui.Plain {
		return nil
	}
	return t.page.Gloss().GetBackground()
}

// member is the style of the nth member to arrive.
func (t *Theme) member(arrival int) *ui.Style { return t.members[arrival%len(t.members)] }

// key is the style of a key's name, and of what is selected.
func (t *Theme) key() *ui.Style { return t.calm.Bold() }

// badge is a word in reverse video.
func badge(style *ui.Style, word string) ui.Span { return style.Bold().Reversed().Of(" " + word + " ") }
