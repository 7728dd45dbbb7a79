// Gomembers runs Sarama and franz-go consumers for the staged incidents.
// The parent package's host_test.go describes the commands and the output.
package main

import (
	"bufio"
	"context"
	"log"
	"os"
	"strings"
)

func main() {
	members := map[string]*member{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		if len(words) < 2 {
			log.Fatalf("no member is named in %q", lines.Text())
		}
		switch command, name := words[0], words[1]; command {
		case "start":
			ctx, stop := context.WithCancel(context.Background())
			members[name] = newMember(name, words[2:], stop)
			go members[name].run(ctx)
		case "work":
			members[name].workTime.Store(new(millis(words[2])))
		case "stop":
			members[name].stop()
		default:
			log.Fatalf("unknown command %q", command)
		}
	}
}
