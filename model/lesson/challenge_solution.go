package lesson

import (
	"context"
	"fmt"

	"partiscope/kafka/group"
)

// Unsolved is the error of a challenge that fails the check against its own solution.
type Unsolved string

func (u Unsolved) Error() string { return string(u) }

// ShowSolution has the challenge's solution make the moves, as it does with no learner.
// Call it before Run.
func (r *Runner) ShowSolution() { r.playsSolution = true }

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
		r.moves.with(func(t *moveQueue) { t.moves = append(t.moves, describeMove(action)) })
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
