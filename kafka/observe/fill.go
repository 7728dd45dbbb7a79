package observe

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// batchSize is how many groups go in one request. It keeps each reply well
// within the read timeout.
const batchSize = 250

// entry is a listing while it is being filled.
type entry struct {
	*group.Listing
	described *group.Description
	commits   commits
	err       error
}

func (e *entry) detail() group.ListingDetail {
	if e.err != nil {
		return group.ListingDetail{Listing: *e.Listing}
	}
	return group.ListingDetail{Listing: *e.Listing, Uncommitted: e.described.Uncommitted}
}

// readEntries reads all but the logs of the listed groups.
func (c *Client) readEntries(listings []group.Listing) []*entry {
	entries := make([]*entry, len(listings))
	for i := range listings {
		entries[i] = &entry{Listing: &listings[i]}
	}
	c.readGroups(entries)
	// Once more for the groups whose coordinator has moved since they were listed.
	c.readGroups(slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !Passing(e.err) }))
	return entries
}

// readLags reads each topic's logs once, and finishes the listings.
func (c *Client) readLags(entries []*entry) {
	topics := map[string]bool{}
	for _, e := range entries {
		if e.err == nil {
			for _, topic := range e.topics() {
				topics[topic] = true
			}
		}
	}
	query := logQuery{starts: true, patience: c.settings.PartialAnswerTimeout(), retries: oneShotRetries}
	logs, err := c.readLogs(slices.Collect(maps.Keys(topics)), query)
	for _, e := range entries {
		if e.err == nil {
			e.err = err
		}
		e.finish(logs)
	}
}

func (e *entry) topics() []string { return e.commits.withTopics(TopicsOf(&e.described.Poll)) }

func (e *entry) finish(logs logs) {
	e.Lag, e.Problem, e.MembersKnown = group.Total{}, "", e.described != nil
	if d := e.described; d != nil {
		e.State, e.Assignor, e.Members = d.State, d.Assignor, len(d.Members)
	}
	if e.err != nil {
		e.Problem = problem(e.err)
		return
	}
	e.described.SetOffsets(logs.rows(e.topics(), e.commits))
	e.Lag = e.described.Lag
	e.described.Partitions = nil // thousands of groups can share one large topic
}

// problem says in a few words, without the group's name, why it was not read.
func problem(err error) string {
	if off, is := errors.AsType[switchedOff](err); is {
		return off.Error()
	}
	switch {
	case errors.Is(err, errUnknownType):
		return errUnknownType.Error()
	case Passing(err):
		return group.ProblemLoading
	case errors.Is(err, sarama.ErrGroupAuthorizationFailed):
		return "not allowed: grant Describe on the group"
	case errors.Is(err, sarama.ErrTopicAuthorizationFailed):
		return "not allowed: grant Describe on its topics"
	}
	return err.Error()
}

// readGroups gets each entry its description and its commits, or an error.
func (c *Client) readGroups(entries []*entry) {
	var asking sync.WaitGroup
	for address, entries := range c.byCoordinator(entries) {
		asking.Go(func() {
			var down error
			for batch := range slices.Chunk(entries, batchSize) {
				if down == nil { // or else each batch would wait out a timeout
					down = c.readBatch(address, batch)
				}
				for _, e := range batch {
					if down != nil {
						e.err = down
					}
					if refusal, refused := errors.AsType[*GroupError](e.err); down != nil || refused && moved(refusal.Code) {
						c.coordinators.delete(e.Name)
					}
				}
			}
		})
	}
	asking.Wait()
}

func (c *Client) byCoordinator(entries []*entry) map[string][]*entry {
	placed := map[string][]*entry{}
	var down error
	for _, e := range entries {
		coordinator, known := c.coordinators.get(e.Name)
		if e.err = nil; !known {
			if e.err = down; down == nil {
				coordinator, e.err = c.coordinator(e.Name)
			}
			if _, refused := errors.AsType[*GroupError](e.err); !refused {
				down = e.err
			}
		}
		if e.err == nil {
			placed[coordinator.address] = append(placed[coordinator.address], e)
		}
	}
	return placed
}

// readBatch reads groups that share a coordinator, with the commits and each
// protocol's descriptions side by side. It returns only an error that concerns the broker.
func (c *Client) readBatch(address string, batch []*entry) error {
	byName, byType, committed := map[string]*entry{}, map[string][]string{}, make([]*entry, len(batch))
	for i, e := range batch {
		e.described, e.err = nil, nil
		byName[e.Name], byType[e.Type] = e, append(byType[e.Type], e.Name)
		committed[i] = &entry{Listing: new(*e.Listing)}
	}
	var asking errgroup.Group
	send := func(on lane, request func(*sarama.Broker) error) {
		asking.Go(func() error {
			_, err := askOn(c, c.borrow(address, on), func(b *sarama.Broker) (struct{}, error) { return struct{}{}, request(b) })
			if errors.Is(err, sarama.ErrUnsupportedVersion) {
				return nil
			}
			return err
		})
	}
	send(startsLane, func(b *sarama.Broker) error { return c.readCommits(b, committed) })
	for groupType, names := range byType {
		on := mainLane
		if groupType == string(input.Consumer) {
			on = endsLane
		}
		send(on, func(b *sarama.Broker) error {
			return c.describeBatch(b, groupType, names, func(name string, described *group.Description, err error) {
				if e := byName[name]; e != nil && e.Type == groupType {
					e.described, e.err = described, err
				}
			})
		})
	}
	if err := asking.Wait(); err != nil {
		return err
	}
	var retyped []*entry
	for i, e := range batch {
		// A group can have changed its type, or gone, since it was listed.
		if e.described == nil && (e.err == nil || absent(e.err)) || e.described != nil && e.described.State == input.StateDead {
			if e.described, e.err = c.describe(e.Name); e.err == nil {
				e.Type, e.Protocol = e.described.Type(), e.described.Protocol
			}
		}
		switch {
		case e.err != nil:
		case (e.Type == input.TypeShare) != (committed[i].Type == input.TypeShare):
			retyped = append(retyped, e)
		default:
			e.commits, e.err = committed[i].commits, committed[i].err
		}
	}
	if len(retyped) > 0 {
		send(mainLane, func(b *sarama.Broker) error { return c.readCommits(b, retyped) })
	}
	return asking.Wait()
}

func (c *Client) describeBatch(b *sarama.Broker, groupType string, names []string, each func(string, *group.Description, error)) error {
	tell := func(described *group.Description, code sarama.KError) {
		if code == sarama.ErrNoError {
			each(described.Group, described, nil)
		} else {
			each(described.Group, nil, groupError(described.Group, code))
		}
	}
	switch {
	case isOtherType(groupType):
		return c.askOther(b, groupType, names, tell)
	case groupType == string(input.Consumer):
		replies, err := c.askConsumer(b, names)
		for _, reply := range replies {
			if described, err := c.decodeConsumer(reply.GroupID, &reply); err != nil {
				each(reply.GroupID, nil, err)
			} else {
				tell(described, reply.ErrorCode)
			}
		}
		return err
	}
	replies, err := askClassic(b, names)
	for _, reply := range replies {
		tell(c.decodeClassic(reply.GroupId, reply), reply.Err)
	}
	return err
}

func (c *Client) readCommits(b *sarama.Broker, entries []*entry) error {
	entries = c.readStartOffsets(b, entries)
	batched, err := c.speaks(b, kmsg.OffsetFetch, 8)
	if err != nil {
		return err
	}
	size := 1 // all that a broker before Kafka 3.0 takes
	if batched {
		size = batchSize
	}
	for batch := range slices.Chunk(entries, size) {
		request := &sarama.OffsetFetchRequest{Version: 8}
		for _, e := range batch {
			request.Groups = append(request.Groups, sarama.OffsetFetchRequestGroup{GroupId: e.Name})
		}
		response, err := b.FetchOffset(request)
		if err != nil {
			return err
		}
		for _, e := range batch {
			var code sarama.KError
			e.commits, code = commitsIn(response, e.Name)
			e.err = groupError(e.Name, code)
		}
	}
	return nil
}
