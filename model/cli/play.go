package cli

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"partiscope/kafka/connect"
	"partiscope/kafka/embedded"
	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/model"
	"partiscope/model/playground"
)

// legalName is Kafka's rule for topics. Groups are held to it as well, which
// keeps them printable.
var legalName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

type playOptions struct {
	config     lab.Config
	connection connect.Options
	live       liveOptions
	listen     string
	yes        bool
}

func newPlay() *cobra.Command {
	o := &playOptions{config: lab.Config{
		Mode: group.ModeEager, Partitions: 5, Consumers: 1, Rate: 20,
		RevokeTime: 600 * time.Millisecond, WorkTime: 20 * time.Millisecond,
	}}
	cmd := &cobra.Command{
		Use:   "play",
		Short: "Run consumers and a producer, and watch them rebalance",
		Example: `  partiscope                                  the playground, on its own broker
  partiscope --mode cooperative --consumers 3
  partiscope play -b 127.0.0.1:9092           on a real broker
  partiscope --consumers 3 --json --for 5s    without a screen`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	c, flags := &o.config, cmd.Flags()
	flags.SortFlags = false
	flags.Var(choice[group.Mode]{&c.Mode, lab.Modes}, "mode", "eager, cooperative, consumer (KIP-848) or static (KIP-848 with instance ids)")
	flags.StringVar(&c.Assignor, "assignor", "", "range, roundrobin or sticky when eager; uniform or range under KIP-848")
	flags.BoolVar(&c.Static, "static", false, "give members instance ids in any mode")
	flags.Var(bounded{&c.Consumers, 0, lab.MaxMembers}, "consumers", "members to start with")
	flags.Var(bounded{&c.Partitions, 1, lab.MaxPartitions}, "partitions", "partitions of the topic")
	flags.Var(bounded{&c.Rate, 0, lab.MaxRate}, "rate", "messages produced a second")
	flags.Var(duration{&c.RevokeTime, 0, lab.MaxRevokeTime}, "revoke-time", "time spent in each revoke callback; 0 for true speed")
	flags.Var(duration{&c.WorkTime, 0, lab.MaxWorkTime}, "work-time", "time spent on each message")
	flags.StringVar(&c.Topic, "topic", "numbers", "topic; with -b the default is a new one")
	flags.StringVar(&c.Group, "group", "nums", "group; with -b the default is a new one")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:0", "loopback `HOST:PORT` of the embedded broker; port 0 is any free one")
	flags.BoolVar(&o.yes, "yes", false, "use an existing topic or group without asking")
	o.live.addFlags(flags)
	o.connection.AddFlags(flags)
	return cmd
}

func (o *playOptions) run(cmd *cobra.Command) error {
	if err := o.check(cmd); err != nil {
		return err
	}
	return o.live.run(cmd.Context(), func(ctx context.Context, sink group.Sink) (source, error) {
		config := o.config
		if o.connection.Given() {
			var err error
			if config.Settings, err = connect.Load(o.connection, os.Getenv); err != nil {
				return source{}, usageError{err}
			}
			// Usual names could belong to someone else on a shared broker.
			own := "partiscope-" + strings.ToLower(rand.Text()[:6])
			if !cmd.Flags().Changed("topic") {
				config.Topic = own
			}
			if !cmd.Flags().Changed("group") {
				config.Group = own
			}
		}
		config.Confirm = func(question string) error { return o.confirm(ctx, question) }
		p, err := playground.Start(ctx, config, o.listen, sink)
		if err != nil {
			return source{}, err
		}
		return source{model.Controls{Do: p.Do}, p.Close}, nil
	})
}

func (o *playOptions) check(cmd *cobra.Command) error {
	c := &o.config
	c.Assignor = strings.ToLower(strings.TrimSpace(c.Assignor))
	if assignors := lab.Assignors(c.Mode); c.Assignor != "" && !slices.Contains(assignors, c.Assignor) {
		return usage("--mode %s has no assignor %q: want %s", c.Mode, c.Assignor, alternatives(assignors))
	}
	for _, name := range [][2]string{{"topic", c.Topic}, {"group", c.Group}} {
		if !legalName.MatchString(name[1]) || name[1] == "." || name[1] == ".." {
			return usage("--%s %q: want up to 249 letters, digits, dots, dashes and underscores", name[0], name[1])
		}
	}
	if _, err := embedded.ParseListen(o.listen); err != nil {
		return usage("--listen %q: %w", o.listen, err)
	}
	if o.connection.Given() && cmd.Flags().Changed("listen") {
		return usage("--listen is for the embedded broker, and cannot go with another broker's settings")
	}
	return nil
}

// confirm asks before the playground touches something that it did not make.
func (o *playOptions) confirm(ctx context.Context, question string) error {
	if o.yes {
		return nil
	}
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
		return usage("this would %s: pass --yes to allow it", question)
	}
	fmt.Printf("This will %s.\nGo on? [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("not confirmed, so nothing was changed")
}
