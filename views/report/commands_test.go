package report_test

import (
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/text"
)

func withCommands(s *script, commands ...string) *script {
	s.AmendFindings(func(f *group.Finding) { f.Commands = commands })
	return s
}

func TestCommandsAreCodeAndAreNeverShortened(t *testing.T) {
	long := "read --bootstrap-server=" + strings.Repeat("kafka:9092,", 100)
	s := withCommands(poison(trio(newScript())), long, "skip '--group=``` <b>\n```'")
	says(t, s.markdown(t), "offsets first.\n\n```sh\n"+long+"\n```\n", "\n````sh\nskip '--group=``` <b>\\n```'\n````\n")
	says(t, s.html(t), "partiscope never runs these.", "<code>"+long+"</code>", "<code>skip &#39;--group=``` &lt;b&gt;\\n```&#39;</code>")
}

func TestTheCommandsOfAFaultThatIsOverAreOutOfDate(t *testing.T) {
	verdict := withCommands(trio(newScript()).crash("c").run(time.Minute), "skip").section(t, "Verdict")
	says(t, verdict, "out of date", "```sh\nskip\n```")
	omits(t, verdict, "offsets first")
}

func TestAnInfoFindingThatStandsHasItsCommands(t *testing.T) {
	s := withCommands(newScript().watch("g", 1, "a", "spare").run(2*time.Minute), "read")
	says(t, s.section(t, "Verdict"), "Nothing was found wrong", "#### Info: ", "```sh\nread\n```")
}

func TestAnOnsetBeforeTheRecordingIsExactAndHasItsDay(t *testing.T) {
	s := poison(trio(newScript()))
	for onset, want := range map[time.Duration]string{-6 * time.Minute: "Since 23:44:00, and", -48 * time.Hour: "Since Mar 1 23:50:00, and"} {
		s.AmendFindings(func(f *group.Finding) { f.Onset = text.Seconds(onset) })
		says(t, s.section(t, "Verdict"), want)
	}
}
