package lab

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
)

// cleanupTimeout keeps quitting under two seconds when the broker hangs.
const cleanupTimeout = 1200 * time.Millisecond

// cleanUp removes the topics and the groups that the run made, and nothing else.
// ours holds the client ids of the run's members.
func (a *admin) cleanUp(ours map[string]bool) error {
	a.mu.Lock()
	topics, groups, configured := slices.Clone(a.madeTopics), slices.Clone(a.madeGroups), slices.Clone(a.configuredGroups)
	a.mu.Unlock()
	if a.config.embedded || len(topics)+len(groups) == 0 {
		return nil
	}
	removals := map[string]func(context.Context, sarama.ClusterAdmin, *observe.Client) error{}
	for _, name := range groups {
		removals["group "+name] = func(ctx context.Context, admin sarama.ClusterAdmin, reader *observe.Client) error {
			return a.removeGroup(ctx, admin, reader, name, ours)
		}
	}
	for _, name := range configured {
		removals["the "+shareResetConfig+" of "+name] = func(ctx context.Context, _ sarama.ClusterAdmin, _ *observe.Client) error {
			return a.setShareReset(ctx, name, kmsg.IncrementalAlterConfigOpDelete, nil)
		}
	}
	for _, name := range topics {
		removals["topic "+name] = func(_ context.Context, admin sarama.ClusterAdmin, _ *observe.Client) error {
			return ignore(admin.DeleteTopic(name), sarama.ErrUnknownTopicOrPartition)
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	var mu sync.Mutex
	left := map[string]string{}
	done := make(chan struct{}, len(removals))
	for what := range removals {
		left[what] = "the broker did not answer in time"
	}
	for what, remove := range removals {
		go func() {
			err := a.withAdmin(ctx, func(admin sarama.ClusterAdmin, reader *observe.Client) error {
				return remove(ctx, admin, reader)
			})
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				delete(left, what)
			} else if ctx.Err() == nil {
				left[what] = err.Error()
			}
			done <- struct{}{}
		}()
	}
	for range removals {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	mu.Lock()
	defer mu.Unlock()
	return leftBehind(left)
}

func leftBehind(left map[string]string) error {
	if len(left) == 0 {
		return nil
	}
	byReason := map[string][]string{}
	for _, what := range slices.Sorted(maps.Keys(left)) {
		byReason[left[what]] = append(byReason[left[what]], what)
	}
	var parts []string
	for _, why := range slices.Sorted(maps.Keys(byReason)) {
		parts = append(parts, strings.Join(byReason[why], ", ")+" ("+why+")")
	}
	return fmt.Errorf("left on the broker: %s", strings.Join(parts, "; "))
}

// removeGroup deletes a group. The broker allows that only once it is empty, and
// would wait a whole session for members that were cut off, so they are removed.
func (a *admin) removeGroup(
	ctx context.Context, admin sarama.ClusterAdmin, reader *observe.Client, name string, ours map[string]bool,
) error {
	for {
		poll, err := reader.Describe(name)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(poll.Members, func(m input.PolledMember) bool { return !ours[m.ClientID] }) {
			return errors.New("other consumers are still in it")
		}
		if err := a.evict(ctx, poll); err != nil {
			return err
		}
		// A member whose join was in flight can appear after the others are gone.
		if err := admin.DeleteConsumerGroup(name); !errors.Is(err, sarama.ErrNonEmptyGroup) {
			return ignore(err, sarama.ErrGroupIDNotFound)
		}
		sleep(ctx, retryBackoff/2)
	}
}

// evict makes every member leave the group. It uses franz-go because Sarama
// has no KIP-848 heartbeat.
func (a *admin) evict(ctx context.Context, poll *input.Poll) error {
	if len(poll.Members) == 0 {
		return nil
	}
	client, err := kgo.NewClient(a.config.Settings.Franz("partiscope-admin", connect.NewDialer(ctx))...)
	if err != nil {
		return err
	}
	defer client.Close()
	if poll.Protocol == input.Classic {
		leave := kmsg.NewPtrLeaveGroupRequest()
		leave.Group = poll.Group
		for _, m := range poll.Members {
			leave.Members = append(leave.Members, kmsg.LeaveGroupRequestMember{MemberID: m.ID})
		}
		_, err := leave.RequestWith(ctx, client)
		return err
	}
	var leaving sync.WaitGroup
	for _, m := range poll.Members {
		heartbeat := kmsg.NewPtrConsumerGroupHeartbeatRequest()
		heartbeat.Group, heartbeat.MemberID, heartbeat.MemberEpoch = poll.Group, m.ID, -1
		var leave kmsg.Request = heartbeat
		if poll.ProtocolType == input.TypeShare {
			leave = &kmsg.ShareGroupHeartbeatRequest{GroupID: poll.Group, MemberID: m.ID, MemberEpoch: -1}
		}
		leaving.Go(func() { _, _ = client.Request(ctx, leave) }) // the deletion tells whether it worked
	}
	leaving.Wait()
	return nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
