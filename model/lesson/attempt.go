package lesson

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
)

// This file referees a challenge.

const (
	refereeInterval = 50 * time.Millisecond
	// progressInterval spaces the cues that only bring the figures up to date.
	progressInterval = 200 * time.Millisecond
	// idleMargin is how much longer than the hold a solution waits before it starts, to
	// show that the goal is not met by doing nothing.
	idleMargin = time.Second
	keptMoves  = 8
)

// Unsolved is the error of a challenge whose own solution does not bear it out.
type Unsolved string

func (u Unsolved) Error() string { return string(u) }

// errLost ends a run whose learner has lost.
var errLost = errors.New("the challenge was lost")

// stage is how far a scenario has come with its challenge.
type stage int

const (
	settingUp stage = iota
	underWay
	decided
)

// table is what the learner has done, and the referee has yet to take note of.
type table struct {
	mu    sync.Mutex
	stage stage
	moves []string
	hints int
}

func (t *table) with(change func(*table)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(t)
}

// ShowSolution has the challenge's solution make the moves, as it does with no learner.
// Call it before Run.
func (r *Runner) ShowSolution() { r.solves = true }

// Challenge returns the scenario's challenge, or nil.
func (r *Runner) Challenge() *Challenge { return r.scenario.Challenge() }

// WhyNot says why the user may not do something now, or is empty if they may.
func (r *Runner) WhyNot(kind lab.ActionKind) (why string) {
	r.table.with(func(t *table) { why = r.whyNot(t.stage, kind) })
	return why
}

func (r *Runner) whyNot(now stage, kind lab.ActionKind) string {
	switch c := r.Challenge(); {
	case c == nil || now == decided:
		return ""
	case now == settingUp:
		return "The challenge has not begun yet."
	case r.solves:
		return "The solution makes the moves in this run."
	case !slices.Contains(c.allowed, kind):
		return "That is not among the moves of this challenge."
	}
	return ""
}

// Play does the user's action in a scenario with a challenge, or says why not. One
// that the playground refuses outright is no move.
func (r *Runner) Play(action lab.Action) (why string) {
	r.table.with(func(t *table) {
		if why = r.whyNot(t.stage, action.Kind); why == "" && r.lab.Try(action) && t.stage == underWay {
			t.moves = append(t.moves, describeMove(action))
		}
	})
	return why
}

// AskForHint shows the next hint or, after the last, the first again.
func (r *Runner) AskForHint() { r.table.with(func(t *table) { t.hints++ }) }

// Result is the score or the rating in a word or two, once Run has returned. It is
// empty if there is none.
func (r *Runner) Result() string {
	switch a, tally := r.cue.Attempt, r.cue.Tally; {
	case a != nil && !a.Solution && a.Won:
		return a.Rating()
	case a != nil && !a.Solution && a.Lost:
		return "lost"
	case r.cue.Kind == input.CueDone && tally.Answered > 0:
		return fmt.Sprintf("%d/%d", tally.Right, tally.Questions)
	}
	return ""
}

// referee keeps the score of one attempt.
type referee struct {
	*Runner
	rules   *Challenge
	attempt input.Attempt
	// began is when the attempt did, with the score at before. The goal has been met
	// since metSince, if that is not zero.
	began, metSince, toldAt time.Duration
	before                  group.Score
	moves                   int
}

func (r *Runner) challenge(ctx context.Context, c *Challenge) error {
	r.session.Sync()
	ref := &referee{Runner: r, rules: c, began: r.session.Now(), attempt: input.Attempt{
		Goal: c.Goal, Hold: c.Hold, Hints: len(c.Hints), Solution: r.solves,
	}}
	r.session.Read(func(s *group.State) {
		r.startCounting(s)
		ref.before = s.Groups[0].Score(s.Now)
	})
	r.cue.Caption, r.cue.Answer, r.cue.Guess, r.cue.Choices = "", "", "", nil
	ref.look()
	r.table.with(func(t *table) { t.stage, t.hints = underWay, 0 })
	ref.tell(input.CueChallenge)

	playing, stop := context.WithCancelCause(ctx)
	var solver sync.WaitGroup
	if r.solves {
		solver.Go(func() { stop(r.solve(playing, c)) })
	}
	err := ref.run(playing)
	stop(nil)
	solver.Wait()
	r.table.with(func(t *table) { t.stage = decided })
	if err != nil {
		return ref.explain(err)
	}
	ref.tell(input.CueOutcome)
	return ref.verdict()
}

// run returns once the challenge is won or lost.
func (ref *referee) run(ctx context.Context) error {
	for {
		select {
		case <-time.After(refereeInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		ref.noteKeys()
		ref.look()
		a, now := &ref.attempt, ref.session.Now()
		a.Lost = slices.ContainsFunc(a.Figures, input.Figure.OverLimit)
		a.Won = !a.Lost && ref.metSince > 0 && now-ref.metSince >= ref.rules.Hold
		if a.Over() {
			return nil
		}
		if now-ref.toldAt >= progressInterval && !reflect.DeepEqual(a, ref.cue.Attempt) {
			ref.tell(input.CueAct)
		}
	}
}

func (ref *referee) noteKeys() {
	var made []string
	var asked int
	ref.table.with(func(t *table) { made, asked, t.moves, t.hints = t.moves, t.hints, nil, 0 })
	a := &ref.attempt
	for _, words := range made {
		ref.moves++
		a.Moves = append(slices.Clone(a.Moves[max(len(a.Moves)+1-keptMoves, 0):]), words)
		ref.metSince = 0 // what the move does may not show yet
		ref.look()
		ref.tell(input.CueMove)
	}
	for ; asked > 0 && a.Hints > 0; asked-- {
		a.HintNumber = a.HintNumber%a.Hints + 1
		a.Hint = ref.rules.Hints[a.HintNumber-1]
		if a.HintNumber <= a.HintsTaken {
			ref.tell(input.CueAct)
			continue
		}
		a.HintsTaken++
		ref.tell(input.CueHint)
	}
}

// look brings the targets and the figures up to date.
func (ref *referee) look() {
	a, now := &ref.attempt, ref.session.Now()
	a.Targets, a.Figures = nil, slices.Clone(ref.rules.figures)
	spent := spending{moves: ref.moves, took: now - ref.began}
	ref.session.Read(func(s *group.State) {
		for _, e := range ref.rules.Until {
			a.Targets = append(a.Targets, e.targets(ref.snapshot(s, ref.groups(s, e.Group)[0], e, ref.began))...)
		}
		g := s.Groups[0]
		spent.Score = ref.costSoFar(s, g)
		spent.Duplicates, spent.OutOfOrder = g.Duplicates-ref.before.Duplicates, g.OutOfOrder-ref.before.OutOfOrder
		spent.Skipped = max(g.Skipped-ref.before.Skipped, 0)
	})
	for i, f := range a.Figures {
		a.Figures[i].Value = costs[slices.IndexFunc(costs, func(c cost) bool { return c.name == f.Name })].value(spent)
	}
	if !a.Met() {
		ref.metSince = 0
	} else if ref.metSince == 0 {
		ref.metSince = now
	}
}

func (ref *referee) tell(kind input.CueKind) {
	ref.cue.Attempt, ref.toldAt = new(ref.attempt), ref.session.Now()
	ref.publishCue(kind)
}

// verdict is the error, if any, that the outcome ends the run with.
func (ref *referee) verdict() error {
	switch a := ref.attempt; {
	case !a.Solution && a.Lost:
		return errLost
	case !a.Solution:
		return nil
	case ref.moves == 0 && a.Won:
		return Unsolved("the goal is met with no move at all")
	case a.Lost || a.Rating() == input.OverPar:
		return Unsolved("the solution is not good enough. " + a.Verdict())
	}
	return nil
}

// explain adds what is missing to the error of a solution that ran out of time.
func (ref *referee) explain(err error) error {
	unsolved, is := err.(Unsolved) //nolint:errorlint // one of a step has its own line and words
	if !is {
		return err
	}
	var missing []string
	for _, t := range ref.attempt.Targets {
		if !t.Met {
			missing = append(missing, strings.TrimSuffix("want "+t.Wanted+", saw "+t.Seen, ", saw "))
		}
	}
	return Unsolved(strings.TrimSuffix(string(unsolved)+": "+strings.Join(missing, "; "), ": "))
}

// solve makes the solution's moves beside the referee, who ends it. It returns an error
// if that has not happened in time.
func (r *Runner) solve(ctx context.Context, c *Challenge) error {
	sleep(ctx, c.Hold+idleMargin)
	for _, step := range c.Solution {
		if err := r.solveStep(ctx, step); err != nil {
			return &Mistake{r.scenario.Name, step.Line, err}
		}
	}
	timeout := r.timeoutOf(c.Until[0])
	sleep(ctx, timeout+c.Hold)
	return Unsolved(fmt.Sprintf("the goal was not met within %s of the solution", timeout))
}

func (r *Runner) solveStep(ctx context.Context, step Step) error {
	sleep(ctx, step.Wait)
	for _, action := range step.Actions {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.table.with(func(t *table) { t.moves = append(t.moves, describeMove(action)) })
		if err := r.act(ctx, action); err != nil {
			return err
		}
	}
	for e, since := step.Expect, r.session.Now(); e != nil && ctx.Err() == nil; sleep(ctx, checkInterval) {
		var seen string
		var holds bool
		r.session.Sync()
		r.session.Read(func(s *group.State) { seen, holds = r.check(s, e, since) })
		if timeout := r.timeoutOf(e); holds {
			break
		} else if r.session.Now()-since > timeout {
			return &Unmet{e.Wanted(), seen, timeout}
		}
	}
	return nil
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
