package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/testwait"
)

// shot is a frame, and the time since filming began at which it was drawn.
type shot struct {
	frame
	at time.Duration
}

// layer is the elements that come and go together.
type layer struct {
	// shown has a byte for each shot, which is 1 if the layer is in it.
	shown      string
	background bool
}

// animate draws shots as a loop of that length. Each element is written once,
// however many shots have it. Where there is no animation, shots[still] shows.
func animate(shots []shot, still int, length time.Duration) string {
	var style, backgrounds, rest strings.Builder
	order, content := layers(shots)
	for i, l := range order {
		out := &rest
		if l.background {
			out = &backgrounds
		}
		if !strings.Contains(l.shown, "\x00") {
			fmt.Fprintf(out, "<g>%s</g>\n", content[l])
			continue
		}
		fmt.Fprintf(&style, "#k%d{animation-name:k%[1]d}@keyframes k%[1]d{%s}\n", i, keyframes(l, shots, length))
		fmt.Fprintf(out, `<g id="k%d" visibility="%s">%s</g>`+"\n", i, visibilities[l.shown[still]], content[l])
	}
	return drawWindow(shots[still].frame, "partiscope", fmt.Sprintf(
		"<style>@media (prefers-reduced-motion:no-preference){\ng[id]{animation:%.2fs step-end infinite}\n%s}</style>\n%s%s",
		length.Seconds(), &style, &backgrounds, &rest))
}

var visibilities = []string{"hidden", "visible"}

// layers sorts the shots' elements by when they show.
func layers(shots []shot) (order []layer, content map[layer]string) {
	var elements []element
	shown := map[element][]byte{}
	for i, s := range shots {
		for _, e := range drawFrame(s.frame) {
			if shown[e] == nil {
				elements, shown[e] = append(elements, e), make([]byte, len(shots))
			}
			shown[e][i] = 1
		}
	}
	content = map[layer]string{}
	for _, e := range elements {
		l := layer{string(shown[e]), e.background}
		if content[l] == "" {
			order = append(order, l)
		}
		content[l] += e.svg
	}
	return order, content
}

func keyframes(l layer, shots []shot, length time.Duration) (text string) {
	for i, s := range shots {
		if i == 0 || l.shown[i] != l.shown[i-1] {
			text += fmt.Sprintf("%.4g%%{visibility:%s}", 100*s.at.Seconds()/length.Seconds(), visibilities[l.shown[i]])
		}
	}
	return text
}

func TestAnimationWritesEachWordOnce(t *testing.T) {
	testwait.Parallel(t)
	saying := func(text string, at time.Duration) shot {
		var row []cell
		for _, r := range text {
			row = append(row, cell{text: string(r)})
		}
		return shot{frame{cells: [][]cell{row}}, at}
	}
	picture := animate([]shot{saying("A x", 0), saying("A y", time.Second), saying("A x", 3*time.Second)}, 1, 4*time.Second)
	lines := strings.Split(picture, "\n")
	for _, want := range []string{
		`g[id]{animation:4.00s step-end infinite}`,
		`#k1{animation-name:k1}@keyframes k1{0%{visibility:visible}25%{visibility:hidden}75%{visibility:visible}}`,
		`#k2{animation-name:k2}@keyframes k2{0%{visibility:hidden}25%{visibility:visible}75%{visibility:hidden}}`,
		`<g><text x="0" y="16" fill="#000000">A</text></g>`,
		`<g id="k1" visibility="hidden"><text x="20" y="16" fill="#000000">x</text></g>`,
		`<g id="k2" visibility="visible"><text x="20" y="16" fill="#000000">y</text></g>`,
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no line %s in:\n%s", want, picture)
		}
	}
	equal(t, "words, with the window's title", strings.Count(picture, "<text"), 4)
}
