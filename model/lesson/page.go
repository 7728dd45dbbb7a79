package lesson

import (
	"context"
	"slices"
	"sync"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/session"
)

const (
	// runOn is how long the picture goes on after an action before a caption holds it:
	// enough for a flash to fade, and for a gap in the timeline to get its far edge.
	runOn = 800 * time.Millisecond
	// firstLook is how long a caption waits for the broker's first word on a group.
	firstLook    = 5 * time.Second
	pageInterval = 50 * time.Millisecond
)

// Page is a caption or a question that a user has been shown, with what it describes.
type Page struct {
	Cue *input.Cue
	// Since is when the actions that led to it began, or zero if there were none.
	Since   time.Duration
	picture *session.Cursor
}

// Picture returns a cursor of the caller's own, at the moment that the page describes.
func (p Page) Picture() *session.Cursor { return p.picture.Clone() }

// book has the pages so far, which the screen reads while the runner adds to them.
type book struct {
	mu    sync.Mutex
	pages []Page
	// open is set from a new page until the scenario does something further.
	open bool
}

// Pages lists the pages of a guided run so far. Open means that the scenario has done
// nothing since the last.
func (r *Runner) Pages() (pages []Page, open bool) {
	r.book.mu.Lock()
	defer r.book.mu.Unlock()
	return slices.Clone(r.book.pages), r.book.open
}

func (b *book) add(page Page) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pages, b.open = append(b.pages, page), true
}

// amend gives the open page, if there is one, another cue.
func (b *book) amend(change func(*input.Cue)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open {
		last := &b.pages[len(b.pages)-1]
		last.Cue = new(*last.Cue)
		change(last.Cue)
	}
}

func (b *book) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open = false
}

// Hold says whether the screen has stopped its picture. While it has and a page waits,
// the producer keeps to the consumers' pace, so that no lag piles up unseen.
func (r *Runner) Hold(held bool) { r.held.Store(held) }

// noteStep keeps track of what the next page will be about.
func (r *Runner) noteStep(step Step) {
	if step.Say != nil || step.Ask != nil || step.View != nil || onlyZeroes(step) {
		return
	}
	r.book.close()
	if step.Actions != nil && !r.acted || step.Challenge != nil {
		r.actedAt, r.acted = r.session.Now(), true
	}
	r.picture, r.lastStep = nil, step
}

// turnPage takes the picture for a caption or a question that waits. One that follows
// another at once is about the same picture, however long the first was talked about.
func (r *Runner) turnPage(ctx context.Context) {
	r.cue.Page++
	r.acted = false
	if touched := r.touched.Swap(false); r.guided && (r.picture == nil || touched) {
		r.picture = r.takePicture(ctx)
	}
}

func (r *Runner) takePicture(ctx context.Context) *session.Cursor {
	r.session.Sync()
	picture, began, length := r.session.Pause(), r.session.Now(), runOn
	if r.actedAt == 0 || r.lastStep.Wait > 0 {
		length = 0
	}
	for ctx.Err() == nil {
		next, waited := r.session.Pause(), r.session.Now()-began
		known := described(picture)
		if known && r.spoiled(picture, next) {
			break
		}
		if picture = next; waited >= firstLook || waited >= length && described(next) {
			break
		}
		time.Sleep(pageInterval)
	}
	return picture
}

func described(picture *session.Cursor) (known bool) {
	picture.Read(func(s *group.State) {
		known = !slices.ContainsFunc(s.Groups, func(g *group.Group) bool { return g.State == "" || g.OffsetsAt == 0 })
	})
	return known
}

// spoiled reports whether the next picture has moved on from what was just expected.
func (r *Runner) spoiled(picture, next *session.Cursor) bool {
	if r.lastStep.Expect == nil || r.skippedExpect {
		return false
	}
	holds, begun := false, 0
	picture.Read(func(s *group.State) { begun = rebalancesBegun(s) })
	next.Read(func(s *group.State) {
		_, holds = r.check(s, r.lastStep.Expect, 0)
		holds = holds && rebalancesBegun(s) == begun
	})
	return !holds
}

func rebalancesBegun(s *group.State) (n int) {
	for _, score := range s.Scores(s.Now) {
		n += score.Rebalances
	}
	return n
}

// readPage calls read with the State that a caption is about.
func (r *Runner) readPage(read func(*group.State)) {
	if r.picture != nil {
		r.picture.Read(read)
	} else {
		r.session.Read(read)
	}
}

// awaitKey returns the user's key. Meanwhile the producer rests whenever a group is
// further behind than in the held picture.
func (r *Runner) awaitKey(ctx context.Context) (choice int) {
	defer r.lab.RestProducer(false)
	before := map[string]int64{}
	r.readPage(func(s *group.State) {
		for _, g := range s.Groups {
			before[g.FirstName] = backlog(s, g)
		}
	})
	for {
		select {
		case choice := <-r.keys:
			return choice
		case <-ctx.Done():
			return 0
		case <-time.After(pageInterval):
		}
		behind := false
		r.session.Read(func(s *group.State) {
			onTheirWay := int64(s.Setup.Rate/4 + 5)
			behind = slices.ContainsFunc(s.Groups, func(g *group.Group) bool { return backlog(s, g) > before[g.FirstName]+onTheirWay })
		})
		r.lab.RestProducer(behind && r.held.Load() && !r.touched.Load())
	}
}

// backlog moves as the lag does, but without the sawtooth of the commits.
func backlog(s *group.State, g *group.Group) int64 { return s.Produced - g.Processed + g.Duplicates }
