package verdict

import (
	"cmp"
	"slices"
	"time"
)

// Late tells, by key, for how long each member that has missed its usual commit has
// had work and committed nothing. That is too little to accuse it of anything.
func (j *Judge) Late() map[int]time.Duration {
	r, late := j.newReview(), map[int]time.Duration{}
	fallsBehind := func(p *partition) bool { return p.pressing() && p.wait.fed && p.Committed != Unknown }
	for _, m := range r.members {
		// Unlike quietFor, this excuses no time: one slow answer from a leader would start it anew.
		from := j.readAt
		for _, p := range where(r.held[m.Key], (*partition).pressing) {
			from = min(from, max(p.wait.at, p.tenure.at))
		}
		usual, quiet := cmp.Or(m.pace.usual(), r.usual), j.readAt-max(from, m.committedAt)
		// With no pace to go by, the group may never commit. A stock session is long
		// over by unknownPatience, so a member that is still listed then is alive.
		if usual == 0 && quiet < unknownPatience && slices.ContainsFunc(r.held[m.Key], fallsBehind) {
			usual = stockCommit
		}
		if usual > 0 && quiet > usual+readingDelay {
			late[m.Key] = quiet
		}
	}
	return late
}
