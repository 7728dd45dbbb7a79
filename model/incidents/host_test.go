package incidents

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// host is a JVM or a Python process that runs members as threads, until its input ends.
// It reads these commands, where NAME is GROUP/PROCESS:
//
//	start NAME KEY=VALUE...  keys with a dot are Kafka's; the others are options, in milliseconds if times
//	slow NAME                from now on, hang once after each assignment
//	stop NAME
//
// It prints "MICROSECONDS NAME WHAT DETAIL", where WHAT is as in an entry.
type host struct {
	cmd   *exec.Cmd
	input io.WriteCloser
	done  chan struct{}
}

func (s *stage) startHost(client string) (*host, error) {
	cmd := exec.Command(s.python, "testdata/members.py")
	if client == java {
		cmd = exec.Command("java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
			"-cp", s.classpath+":"+s.scratch, "Members")
	}
	cmd.Stderr = s.hostErrors
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	h := &host{cmd: cmd, input: input, done: make(chan struct{})}
	go func() {
		defer close(h.done)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			s.hear(lines.Text())
		}
		_ = cmd.Wait() // it ends by being killed
	}()
	return h, nil
}

// hear adds a host's line to the log of its group.
func (s *stage) hear(line string) {
	words := strings.SplitN(line, " ", 4)
	micros, err := strconv.ParseInt(words[0], 10, 64)
	if err != nil || len(words) < 4 {
		fmt.Fprintln(s.hostErrors, line)
		return
	}
	group, process, _ := strings.Cut(words[1], "/")
	e := entry{Time: time.UnixMicro(micros), Process: process, What: words[2]}
	switch e.What {
	case "assigned", "revoked", "lost", "hang":
		e.Partitions = strings.Fields(words[3])
	default:
		e.Text = words[3]
	}
	s.runs[group].note(e)
}

func (h *host) send(words ...string) error {
	_, err := io.WriteString(h.input, strings.Join(words, " ")+"\n")
	return err
}

// kill is kill -9.
func (h *host) kill() {
	_ = h.cmd.Process.Kill() // it may be dead already
	<-h.done
}
