package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
	"partiscope/kafka/observe"
	"partiscope/views/report"
)

type groupsOptions struct {
	connection connect.Options
	asJSON     bool
}

type listingJSON struct {
	groupJSON
	Members *int    `json:"members"`
	Problem *string `json:"problem"`
}

func newGroups() *cobra.Command {
	o := &groupsOptions{}
	cmd := &cobra.Command{
		Use:   "groups",
		Short: "List a cluster's groups with their state, members and lag",
		Example: `  partiscope groups -b 127.0.0.1:9092
  partiscope groups -F client.properties --json`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.asJSON, "json", false, "print one JSON array")
	o.connection.AddFlags(flags)
	return cmd
}

// run prints even a list that some brokers are missing from, and then fails.
func (o *groupsOptions) run(cmd *cobra.Command) error {
	listings, incomplete := askOnce(cmd.Context(), o.connection, readListings)
	if incomplete != nil && len(listings) == 0 {
		return incomplete
	}
	if err := unlessPipeClosed(o.print(cmd.OutOrStdout(), listings)); err != nil {
		return err
	}
	if incomplete != nil {
		return fmt.Errorf("the list is incomplete: %w", incomplete)
	}
	return nil
}

func readListings(ctx context.Context, client *observe.Client) (details []group.ListingDetail, err error) {
	whileLoading(ctx, func() bool {
		var listings []group.Listing
		listings, err = client.List()
		details = client.Details(listings)
		return observe.Passing(err) ||
			slices.ContainsFunc(details, func(l group.ListingDetail) bool { return l.Problem == group.ProblemLoading })
	})
	return details, err
}

func (o *groupsOptions) print(out io.Writer, listings []group.ListingDetail) error {
	if o.asJSON {
		all := make([]listingJSON, len(listings))
		for i, l := range listings {
			all[i] = listingJSON{groupToJSON(l), orNull(l.MembersKnown, l.Members), textOrNull(l.Problem)}
		}
		return printJSON(out, all)
	}
	if len(listings) == 0 {
		fmt.Fprintln(os.Stderr, "The cluster has no groups, or none that you may see.")
	}
	_, err := io.WriteString(out, report.GroupDetails(listings))
	return err
}
