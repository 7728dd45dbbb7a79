package report

import (
	"fmt"
	"slices"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

const (
	findingBarHeight = 16
	// maxBarLines limits the lines over which overlapping bars are spread.
	maxBarLines = 4
)

// findingBar is a fault or a rollout, as a bar over the time that it lasted.
type findingBar struct {
	group.Stretch
	tone         tone
	badge, title string
}

// findingBars draws the verdict above the rest, to show what each part of it spans.
func (p *plot) findingBars() {
	var faults, rollouts []findingBar
	for _, f := range p.serious {
		s := findingBar{f.Stretch, tone(f.peak.String()), f.peak.String(), safeSentence(f.Title)}
		if !f.cleared {
			s.To = p.end
		}
		faults = append(faults, s)
	}
	for _, r := range p.rollouts {
		s := findingBar{r.Stretch, calm, r.badge(), p.rolloutProgress(r)}
		if r.underWay {
			s.To = p.end
		}
		rollouts = append(rollouts, s)
	}
	p.findingBarLines("Faults", faults)
	p.findingBarLines("Rollouts", rollouts)
}

// affected reports whether a fault in view is about the partition.
func (p *plot) affected(tp input.TopicPartition) bool {
	return slices.ContainsFunc(p.serious, func(f *fault) bool {
		return p.shows(f.Stretch) && slices.ContainsFunc(f.Affected, func(a group.Affected) bool { return a.TopicPartition() == tp })
	})
}

// findingBarLines puts each bar on the first line that has room. A bar is left out if no line has.
func (p *plot) findingBarLines(title string, bars []findingBar) {
	var lines [][]extent
	for _, s := range bars {
		if !p.shows(s.Stretch) {
			continue
		}
		e := extent{s.Stretch, p.x(s.From), max(p.x(s.To), p.x(s.From)+2*thinnest)}
		line := slices.IndexFunc(lines, func(taken []extent) bool {
			return !slices.ContainsFunc(taken, func(other extent) bool { return e.x1 < other.x2 && other.x1 < e.x2 })
		})
		if line < 0 && len(lines) == maxBarLines {
			continue
		} else if line < 0 {
			line, lines = len(lines), append(lines, nil)
		}
		lines[line] = append(lines[line], e)
		y := p.y + float64(line*(findingBarHeight+2))
		p.shape("story "+string(s.tone), box(e.x1, e.x2, y, findingBarHeight), fmt.Sprintf("%s to %s: %s: %s", p.at(s.From), p.at(s.To), s.badge, s.title))
		if text := fitting(e.x2-e.x1-8, text.Capital(s.badge)+": "+s.title, s.title, text.Capital(s.badge)); text != "" {
			p.label("over", e.x1+5, y+12, text)
		}
	}
	if len(lines) > 0 {
		p.label("panel", 0, p.y+12, title)
		p.y += float64(len(lines)*(findingBarHeight+2) + 2)
	}
}
