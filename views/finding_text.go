package views

import (
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/text"
)

// FindingText writes a finding for people who do not have the screen, as in an incident channel. The
// run's time zero was at began, and the finding is as it stood at now. No line is wrapped.
func FindingText(g *group.Group, f group.Finding, began time.Time, now time.Duration) string {
	const few = 24
	moment := func(at time.Duration) string { return began.Add(at).Format("2006-01-02 15:04:05 UTC-07:00") }
	over := isOver(g, f)
	since := moment(f.Onset.Duration()) + text.If(mayBeOlder(g, f), " or earlier") + text.If(!over, ", for "+findingAge(g, f, now))
	lines := []string{strings.ToUpper(f.Severity.String()) + text.If(over, ", now over") + ": " + f.Title}
	for _, field := range []struct{ name, value string }{
		{"Group", g.Name}, {"Broker", g.Setup.Broker}, {"As of", moment(now)}, {"Began", since},
		{"Who", suspectsOf(f, few)}, {"Where", f.Where(few, group.PartitionsByTopic)}, {"Seen", f.Evidence}, {"Try", f.Advice},
		{"Run", text.If(len(f.Commands) > 0, group.CommandsCaption(over))},
	} {
		if field.value != "" {
			lines = append(lines, field.name+": "+field.value)
		}
	}
	lines = append(lines, f.Commands...)
	for i, line := range lines {
		lines[i] = text.Printable(line)
	}
	return strings.Join(lines, "\n")
}
