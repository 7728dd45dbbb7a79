package views

import (
	"cmp"
	"slices"
	"strconv"

	"partiscope/kafka/group"
)

// track is a group or a reader, as something that has a place on partitions.
type track struct {
	name  string
	style style
	// at is its way along a partition, if it reads that one. Either end may be
	// unknown.
	at func(group.TP) (from, place group.Offset, reads bool)
}

func (s *screen) tracks() (tracks []track) {
	for i, g := range s.state.Groups {
		tracks = append(tracks, track{shortLabel(g.Name, 14), s.Theme.member(i).bolder(), func(tp group.TP) (from, place group.Offset, reads bool) {
			if row := g.Row(tp); row != nil {
				return row.FirstRead, row.Committed, row.Committed.Known || row.Owner != nil
			}
			return from, place, false
		}})
	}
	for _, r := range s.state.Readers {
		tracks = append(tracks, track{r.Name, s.Theme.member(len(tracks)), func(tp group.TP) (from, place group.Offset, reads bool) {
			next, reads := r.Next[tp]
			return group.Known(r.From[tp]), group.Known(next), reads
		}})
	}
	return tracks
}

// Logs lists the partitions that the log view has. A watcher knows only those of
// its group.
func (l Lens) Logs(state *group.State) []group.PartitionOffsets {
	logs := state.Logs
	if g := state.Main(); g != nil && state.Setup.Watching() {
		logs = make([]group.PartitionOffsets, len(g.Rows))
		for i, row := range g.Rows {
			logs[i] = group.PartitionOffsets{TP: row.TP, Start: row.Start, End: row.End, Problem: row.Problem}
		}
	}
	if filter := normalise(l.Filter); filter != "" {
		return slices.DeleteFunc(slices.Clone(logs), func(log group.PartitionOffsets) bool { return !contains(log.Name(), filter) })
	}
	return logs
}

// logScale maps offsets to cells. With a slot, each offset has that many cells
// and shows its number.
type logScale struct {
	from, to    int64
	cells, slot int
}

func (sc logScale) cell(offset int64) int {
	if offset = max(offset, sc.from); sc.slot > 0 {
		return int(min(offset-sc.from, int64(sc.cells))) * sc.slot
	}
	return int(min(float64(offset-sc.from)/float64(sc.to-sc.from), 1) * float64(sc.cells-1))
}

// newLogScale fits the logs to cells. It shows deleted offsets too, unless they
// would squeeze the rest.
func newLogScale(logs []group.PartitionOffsets, cells int) logScale {
	sc := logScale{to: 1, cells: cells, from: -1}
	for _, log := range logs {
		if sc.to = max(sc.to, log.End.N); sc.from < 0 || log.Start.N < sc.from {
			sc.from = max(log.Start.N, 0)
		}
	}
	sc.from = min(max(sc.from-(sc.to-sc.from)/2-2, 0), sc.to-1)
	// Room to grow keeps the picture still while a few more arrive.
	const roomy = 12
	if slots := max(sc.to-sc.from+1, roomy); slots <= int64(cells/(len(strconv.FormatInt(sc.to, 10))+1)) {
		sc.slot = min(cells/int(slots), 8)
	}
	return sc
}

// log draws each partition as a strip of offsets, and under it where each group
// and reader stands.
func (s *screen) log(a area) {
	t, logs, tracks := s.Theme, s.Lens.Logs(s.state), s.tracks()
	if len(logs) == 0 {
		a.centre(a.h/2, "no partitions to show", t.dim)
		return
	}
	// Each track has a line of its own if all fit, and otherwise they share one.
	lanes := 0
	for _, log := range logs[:min(len(logs), a.h)] {
		lanes = max(lanes, len(readersOf(tracks, log.TP)))
	}
	height := 1 + max(lanes, 1)
	shared := len(logs)*height > a.h-1 && lanes > 1
	switch {
	case shared:
		height = 2
	case len(logs)*(height+1) <= a.h:
		height++
	}
	visible := min(len(logs), a.h/height)
	if visible*height > a.h-1 && height <= 1+lanes {
		visible--
	}
	first := max(0, min(s.Scroll, len(logs)-visible))
	shown := logs[first : first+max(visible, 0)]

	nameWidth, figureWidth := len("partition"), len("start")
	for _, log := range shown {
		nameWidth, figureWidth = max(nameWidth, width(log.Name())), max(figureWidth, len(offset(log.End)))
	}
	for _, track := range tracks {
		nameWidth = max(nameWidth, width(track.name)+2)
	}
	nameWidth = min(nameWidth, a.w/5)
	left := nameWidth + figureWidth + 2
	sc := newLogScale(shown, max(a.w-left-figureWidth-1, 2))
	line := func(a area, name, start, end span) area {
		a.spans(0, 0, span{clipStart(name.text, nameWidth), name.style})
		a.sub(0, 0, left-1, 1).right(0, start)
		a.right(0, end)
		return a.sub(left, 0, sc.cells, 1)
	}
	legend := line(a.rows(0, 1), span{"partition", t.dim}, span{"start", t.dim}, span{"end", t.dim})
	if len(shown) < len(logs) {
		s.more(legend, 0, first, len(logs)-first-len(shown))
		legend = legend.sub(0, 0, legend.w-16, 1)
	}
	legend.centre(0, fit(legend.w-6, "━ read  ▲ a group's commit, a reader's next offset  ░ deleted", "━ read  ▲ commit or next offset  ░ deleted", "▲ position"), t.dim)
	for i, log := range shown {
		band := a.rows(1+i*height, height)
		s.logStrip(line(band.rows(0, 1), span{log.Name(), t.strong}, span{offset(log.Start), t.text}, span{offset(log.End), t.text}), sc, log)
		if shared {
			s.sharedLane(band.sub(left, 1, sc.cells+figureWidth, 1), sc, log, readersOf(tracks, log.TP))
			continue
		}
		for y, track := range readersOf(tracks, log.TP) {
			band.spans(2, 1+y, span{clipStart(track.name, left-3), track.style})
			s.lane(band.sub(left, 1+y, a.w, 1), sc, log, track)
		}
	}
}

func readersOf(tracks []track, tp group.TP) []track {
	return slices.DeleteFunc(slices.Clone(tracks), func(t track) bool {
		_, _, reads := t.at(tp)
		return !reads
	})
}

func (s *screen) logStrip(a area, sc logScale, log group.PartitionOffsets) {
	t := s.Theme
	switch start, end := sc.cell(log.Start.N), sc.cell(log.End.N); {
	case !log.End.Known:
		a.spans(0, 0, span{cmp.Or(log.Problem, "not known"), t.warn})
	case sc.slot > 0:
		for n := sc.from; n < log.End.N; n++ {
			slot := a.sub(sc.cell(n), 0, sc.slot-1, 1)
			if n < log.Start.N {
				slot.fill(0, "░", t.dim)
				continue
			}
			slot.fill(0, " ", t.dim.reversed())
			slot.centre(0, strconv.FormatInt(n, 10), t.dim.reversed())
		}
	default:
		a.sub(0, 0, start, 1).fill(0, "░", t.dim)
		if log.End.N > log.Start.N {
			a.sub(start, 0, max(end-start, 1), 1).fill(0, "▇", t.dim)
		}
	}
}

// mark is the cell of a place: the middle of its slot.
func (sc logScale) mark(place int64) int { return sc.cell(place) + max(sc.slot-2, 0)/2 }

// lane draws one track's way along a partition.
func (s *screen) lane(a area, sc logScale, log group.PartitionOffsets, track track) {
	from, place, _ := track.at(log.TP)
	if !place.Known {
		a.spans(0, 0, span{"no commit yet", s.Theme.dim})
		return
	}
	x, text := min(sc.mark(place.N), a.w-1), span{"at " + number(place.N), s.Theme.text}
	a.sub(0, 0, x, 1).fill(0, "·", s.Theme.faint)
	if from.Known && from.N < place.N {
		text.text = "from " + number(from.N) + ", " + text.text
		a.sub(sc.cell(from.N), 0, x-sc.cell(from.N), 1).fill(0, "━", track.style)
	}
	if behind := log.End.N - place.N; log.End.Known && behind > 0 {
		text.text += ", " + number(behind) + " behind"
	}
	if log.Start.Known && place.N < log.Start.N {
		text = span{text.text + ", " + number(log.Start.N-place.N) + " deleted unread", s.Theme.warn}
	}
	a.put(x, 0, "▲", track.style)
	if after := a.w - x - 2; width(text.text) <= after || after > x {
		a.spans(x+2, 0, text)
	} else {
		a.sub(0, 0, x, 1).right(0, span{" " + text.text + " ", text.style})
	}
}

// sharedLane marks all the tracks on one line. Those too close for a name each
// are named together.
func (s *screen) sharedLane(a area, sc logScale, log group.PartitionOffsets, tracks []track) {
	type mark struct {
		x int
		track
	}
	var marks []mark
	for _, track := range tracks {
		if _, place, _ := track.at(log.TP); place.Known {
			marks = append(marks, mark{min(sc.mark(place.N), a.w-1), track})
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.x - b.x })
	for free := 0; len(marks) > 0; {
		// Names follow their marks, so a mark that they would run into joins them.
		var names []span
		n := 0
		for ; n < len(marks) && (n == 0 || marks[n].x <= marks[n-1].x+2+spansWidth(names)); n++ {
			a.put(marks[n].x, 0, "▲", marks[n].style)
			names = append(names, span{marks[n].name + " ", marks[n].style})
		}
		before, after := a.sub(free, 0, marks[0].x-free, 1), marks[n-1].x+2
		if free = after; after+spansWidth(names) > a.w && before.w > a.w-after {
			before.right(0, names...)
		} else {
			free = a.spans(after, 0, names...)
		}
		marks = marks[n:]
	}
}
