package ui

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsAWrappedCommandAsTheSameWords(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no shell")
	}
	brokers := strings.Repeat("b-1.kafka.example:9092,", 6)
	command := `printf '<%s>' --bootstrap-server=` + brokers + ` --group='it'\''s  a "long" name with $HOME, \ and 日本語 in it' "a \" b" a\ b --execute`
	want := `<--bootstrap-server=` + brokers + `><--group=it's  a "long" name with $HOME, \ and 日本語 in it><a " b><a b><--execute>`
	const narrowest, widest = 20, 260
	var script strings.Builder
	for w := narrowest; w <= widest; w++ {
		for _, line := range WrapCommand(command, 3, w) {
			if Width(line) > w {
				t.Fatalf("wider than %d: %q", w, line)
			}
			script.WriteString(line + "\n")
		}
		script.WriteString("echo\n")
	}
	run := exec.Command(shell)
	run.Stdin = strings.NewReader(script.String())
	out, err := run.CombinedOutput()
	got := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(got) != widest-narrowest+1 {
		t.Fatalf("%v: %s", err, out)
	}
	for i, words := range got {
		if words != want {
			t.Fatalf("at width %d the shell read %s", narrowest+i, words)
		}
	}
}

func TestNoBlankCanFollowTheBackslashOfAWrappedCommand(t *testing.T) {
	command := "kafka-consumer-groups.sh --bootstrap-server=" + strings.Repeat("kafka:9092,", 12) + " --group=g --reset-offsets --execute"
	for w := 40; w < len(command); w++ {
		lines := WrapCommand(command, 1, w)
		for _, line := range lines[:len(lines)-1] {
			if len(line) != w || !strings.HasSuffix(line, `\`) {
				t.Fatalf("at width %d: %q", w, line)
			}
		}
	}
}
