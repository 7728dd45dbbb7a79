package views

import (
	"cmp"
	"slices"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/views/internal/ui"
)

// logReader is a group or a reader, as something that has a place on partitions.
type logReader struct {
	name  string
	style *ui.Style
	// at is its way along a partition, if it reads that one. Either end may be
	// unknown.
	at func(input.TopicPartition) (from, place input.Offset, reads bool)
	// lag is set for a share group, which can be done with records beyond its place.
	lag func(input.TopicPartition) input.Offset
}

func logReadersOf(s *screen) (tracks []logReader) {
	for i, g := range s.state.Groups {
		tracks = append(tracks, logReader{ui.Abbreviate(g.Name, 14), s.Theme.member(i).Bold(), func(tp input.TopicPartition) (from, place input.Offset, reads bool) {
			if partition := g.Partition(tp); partition != nil {
				return partition.FirstRead, partition.Committed, partition.Committed.Known || partition.Owner != nil
			}
			return from, place, false
		}, nil})
		if g.Protocol == input.ShareProtocol {
			tracks[i].lag = func(tp input.TopicPartition) input.Offset { return g.Partition(tp).Lag() }
		}
	}
	for _, r := range s.state.Readers {
		tracks = append(tracks, logReader{r.Name, s.Theme.member(len(tracks)), func(tp input.TopicPartition) (from, place input.Offset, reads bool) {
			next, reads := r.Next[tp]
			return input.Known(r.From[tp]), input.Known(next), reads
		}, nil})
	}
	return tracks
}

func readersOf(tracks []logReader, tp input.TopicPartition) []logReader {
	return slices.DeleteFunc(slices.Clone(tracks), func(t logReader) bool {
		_, _, reads := t.at(tp)
		return !reads
	})
}

// drawLane draws one reader's way along a partition.
func drawLane(t *Theme, a ui.Area, sc logScale, log input.PartitionOffsets, track logReader) {
	from, place, _ := track.at(log.TopicPartition)
	if !place.Known {
		a.Put(0, 0, t.dim.Of(cmp.Or(text.If(track.lag != nil, "no start offset yet"), "no commit yet")))
		return
	}
	x, label := min(sc.mark(place.N), a.W-1), ui.Plain.Of("at "+text.Number(place.N))
	a.Columns(0, x).Fill(t.faint.Of("·"))
	if from.Known && from.N < place.N {
		label.Text = "from " + text.Number(from.N) + ", " + label.Text
		a.Columns(sc.cell(from.N), x-sc.cell(from.N)).Fill(track.style.Of("━"))
	}
	behind := input.Offset{N: log.End.N - place.N, Known: log.End.Known}
	if track.lag != nil {
		behind = track.lag(log.TopicPartition)
	}
	if behind.Known && behind.N > 0 {
		label.Text += ", " + text.Number(behind.N) + " behind"
	}
	if log.Start.Known && place.N < log.Start.N {
		label = t.warn.Of(label.Text + ", " + text.Number(log.Start.N-place.N) + " deleted unread")
	}
	a.Put(x, 0, track.style.Of("▲"))
	if after := a.W - x - 2; ui.Width(label.Text) <= after || after > x {
		a.Put(x+2, 0, label)
	} else {
		a.Columns(0, x).Right(0, label.Style.Of(" "+label.Text+" "))
	}
}

// drawSharedLane marks all the tracks on one line. Those too close for a name each
// are named together.
func drawSharedLane(a ui.Area, sc logScale, log input.PartitionOffsets, tracks []logReader) {
	type position struct {
		x int
		logReader
	}
	var marks []position
	for _, track := range tracks {
		if _, place, _ := track.at(log.TopicPartition); place.Known {
			marks = append(marks, position{min(sc.mark(place.N), a.W-1), track})
		}
	}
	slices.SortStableFunc(marks, func(a, b position) int { return a.x - b.x })
	for free := 0; len(marks) > 0; {
		// A name is written after its mark. If it would cover the next mark, the two are named
		// together.
		var names ui.Line
		n := 0
		for ; n < len(marks) && (n == 0 || marks[n].x <= marks[n-1].x+2+names.Width()); n++ {
			a.Put(marks[n].x, 0, marks[n].style.Of("▲"))
			names = append(names, marks[n].style.Of(marks[n].name+" "))
		}
		before, after := a.Columns(free, marks[0].x-free), marks[n-1].x+2
		free = after
		if after+names.Width() > a.W && before.W > a.W-after {
			before.Right(0, names...)
		} else {
			free = a.Put(after, 0, names...)
		}
		marks = marks[n:]
	}
}
