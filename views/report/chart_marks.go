package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/text"
)

// markWidth is the room that a mark takes. Marks closer than that share one.
const markWidth = 8

type mark struct {
	x   float64
	tip string
	// texts are wordings from the longest to the shortest.
	texts []string
	// more counts the others that it stands for, the last of which was at lastAt.
	more   int
	lastAt time.Duration
}

// marks draws a line each of moved commits, of what happened to members, and of rebalances.
func (p *plot) marks() {
	var rebalances, incidents, jumps []mark
	for _, r := range p.rebalances {
		if r.Start < p.from || r.Start > p.to {
			continue
		}
		rebalances = p.place(rebalances, r.Start, func() (string, []string) {
			n, trigger, took := strconv.Itoa(r.Number), safeSentence(r.Trigger()), "seen in part"
			if p.timed(r) {
				took = text.If(r.Estimated, "about ") + text.Duration(p.took(r)) + text.If(!r.Settled, " so far")
			}
			return fmt.Sprintf("Rebalance %s at %s: %s (%s)", n, p.at(r.Start), trigger, took), []string{n + " · " + trigger, n}
		})
	}
	for _, e := range p.incidents {
		if at := e.At.Duration(); at >= p.from && at <= p.to && e.Member != "" {
			incidents = p.place(incidents, at, func() (string, []string) {
				brief := safeName(e.Member) + " " + strings.ReplaceAll(string(e.Type), "_", " ")
				return p.at(at) + ": " + brief, []string{brief}
			})
		}
	}
	for _, e := range p.jumps {
		if at := e.At.Duration(); at >= p.from && at <= p.to {
			jumps = p.place(jumps, at, func() (string, []string) {
				brief := safeName(e.Topic) + " " + string(e.Type)
				return p.at(at) + ": " + brief + " by " + text.Count(e.Messages, "message"), []string{brief, string(e.Type)}
			})
		}
	}
	p.markLine("Commits", "incident", jumps)
	p.markLine("Events", "incident", incidents)
	p.markLine("Rebalances", "mark", rebalances)
}

// place words a mark only if it gets a place of its own.
func (p *plot) place(marks []mark, at time.Duration, words func() (tip string, texts []string)) []mark {
	if last := len(marks) - 1; last >= 0 && p.x(at)-marks[last].x < markWidth {
		marks[last].more++
		marks[last].lastAt = at
		return marks
	}
	tip, texts := words()
	return append(marks, mark{x: p.x(at), tip: tip, texts: texts})
}

func (p *plot) markLine(title, class string, marks []mark) {
	if len(marks) == 0 {
		return
	}
	p.label("panel", 0, p.y+12, title)
	for i, m := range marks {
		if m.more > 0 {
			m.tip += fmt.Sprintf(", and %s more until %s", text.Number(m.more), p.at(m.lastAt))
			for j := range m.texts {
				m.texts[j] += " +" + text.Number(m.more)
			}
		}
		p.shape(class, "M"+px(m.x)+" "+px(p.y+13)+"l-4-8h8z", m.tip)
		room := chartWidth - m.x - markWidth
		if i+1 < len(marks) {
			room = marks[i+1].x - m.x - 1.5*markWidth
		}
		if text := fitting(room, m.texts...); text != "" {
			p.label("", m.x+7, p.y+12, text)
		}
	}
	p.y += 18
}
