package report

import (
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// tasksTable has the tasks of a streams group's threads, by process.
func (w tableWriter) tasksTable() {
	threads := slices.DeleteFunc(slices.Clone(w.Members), func(m *group.Member) bool { return m.Thread == nil || !present(m) })
	if len(threads) == 0 {
		return
	}
	slices.SortStableFunc(threads, func(a, b *group.Member) int { return strings.Compare(a.Thread.Process, b.Thread.Process) })
	var rows [][]string
	for _, m := range threads[:min(len(threads), maxMembers)] {
		row := []string{safeName(m.Thread.Process), safeName(m.Label)}
		for _, role := range input.Roles {
			row = append(row, safeNames(m.Thread.Tasks.Names(role)))
		}
		rows = append(rows, row)
	}
	w.section("Tasks when last seen", func() {
		w.table([]column{{"Process", prose}, {"Member", prose}, {"Active", prose}, {"Standby", prose}, {"Warm-up", prose}}, rows)
		if len(threads) > maxMembers {
			w.note("These are %d of %s threads.", maxMembers, text.Number(len(threads)))
		}
	})
}
