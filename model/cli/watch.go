package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"partiscope/kafka/connect"
	"partiscope/model"
	"partiscope/model/session"
	"partiscope/model/watch"
)

type watchOptions struct {
	connection connect.Options
	live       liveOptions
	group      string
	interval   time.Duration
}

func newWatch() *cobra.Command {
	o := &watchOptions{interval: 100 * time.Millisecond}
	cmd := &cobra.Command{
		Use:   "watch [GROUP]",
		Short: "Follow a group that others run, read-only",
		Long: `Follow a group that others run: who owns what, each rebalance with its trigger
and cost, lag, and findings. It only reads. With no name it lists the groups.`,
		Example: `  partiscope watch -b kafka:9092                 choose from a list
  partiscope watch billing -F client.properties
  partiscope watch billing -b kafka:9092 --json >> billing.jsonl
  partiscope watch billing -b kafka:9092 --record night.jsonl`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && o.group != "" && o.group != args[0] {
				return usage("%s follows one group at a time", cmd.Name())
			}
			return nil
		},
		RunE: superviseScreen(&o.live.lookOptions, func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				o.group = args[0]
			}
			return o.run(cmd.Context())
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.group, "group", "", "the group, if it is not given as an argument")
	flags.Var(duration{&o.interval, 10 * time.Millisecond, time.Minute}, "interval",
		"time between polls of the group; offsets are read a tenth as often")
	o.live.addFlags(flags)
	o.connection.AddFlags(flags)
	return cmd
}

func (o *watchOptions) run(ctx context.Context) error {
	if o.group == "" && !o.live.onScreen() {
		return usage("name the group to watch; partiscope groups lists them")
	}
	return o.live.run(ctx, func(ctx context.Context, s *session.Session) (source, error) {
		settings, err := loadSettings(ctx, o.connection)
		if err != nil {
			return source{}, err
		}
		watcher, err := watch.Start(ctx, settings, o.interval, s)
		if err != nil {
			return source{}, err
		}
		if o.group != "" {
			watcher.Follow(o.group)
		}
		return source{controls: model.Controls{Watcher: watcher, Browse: o.group == ""}, close: watcher.Close}, nil
	})
}
