package group

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"partiscope/kafka/internal/prose"
)

// A sentence has {who} for its members, {one|many} for words that agree with them,
// and the other names in braces that describe fills in.
var sentences = map[role]string{
	roleFind:      "{who} {asks|ask} a broker which broker is the group's coordinator.",
	roleFound:     "The coordinator is the broker at {coordinator}, and all the group's requests go there.",
	roleHeartbeat: "{who} {sends its usual heartbeat|send their usual heartbeats}: the coordinator cannot call a member, only answer it.",
	roleCommit:    "{who} {commits its|commit their} offsets, so that whoever reads next carries on from there.",
	roleLeave:     "{who} {says that it is|say that they are} leaving, so the coordinator need not wait for a timeout.",
	roleLeft:      "{who} {is|are} out of the group.",

	roleJoin:              "{who} {asks|ask} to join the group.",
	roleJoinWithID:        "{who} {joins with its|join with their} new member {id|ids}, and {waits|wait} until every member has joined.",
	roleJoinAgain:         "{who} {joins|join} again, and nobody is answered until every member has, or has run out of time.",
	roleJoinAfterRevoking: "{who} {joins|join} again, now that {it has|they have} let go, for a second round that hands those partitions on.",
	roleJoinUnasked:       "{who} {joins|join} again of {its|their} own accord, as a client does when its topics or their partitions change.",
	roleJoined:            "{who} {learns|learn} that generation {generation} has begun, with {leader} as its leader.",
	roleLeads:             "{who} leads generation {generation}, and so it alone is sent the members and their subscriptions.",
	roleReadmitted:        "{who} {is|are} let straight back into generation {generation}, with no new round.",
	roleAssigns:           "{who} runs the {assignor} assignor: in this protocol the leader shares the partitions out, not the broker.",
	roleSyncPlan:          "{who} sends the coordinator every member's assignment.",
	roleSync:              "{who} {asks for its assignment|ask for their assignments}, which the coordinator gets from the leader.",
	roleSynced:            "The coordinator passes {who} {its part|their parts} of the leader's assignment.",
	roleSyncedLess:        "{who} {finds|find} {change} missing from {its assignment|their assignments}, and so must give {them} up.",

	roleEnter:         "{who} {joins with a heartbeat|join with heartbeats} of epoch 0, and no other member has to join again.",
	roleSubscribe:     "{who} {tells|tell} the coordinator of a new subscription.",
	roleReleased:      "{who} {reports that it has|report that they have} let go of {change}, and only now can the coordinator hand {them} on.",
	roleTook:          "{who} {confirms that it owns|confirm that they own} {change}.",
	roleAway:          "{who} {leaves|leave} with epoch -2, which says that a static member means to come back.",
	roleKept:          "The coordinator keeps the partitions of {who} until {it returns or its session ends|they return or their sessions end}.",
	roleGiven:         "The coordinator gives {who} {change}, which no other member holds now.",
	roleAskedBack:     "The coordinator leaves {change} out of its answer to {who}, which asks for {them} back.",
	roleNewEpoch:      "{who} {has|have} nothing left to give up, and {moves|move} on to epoch {generation}.",
	roleAdmittedEmpty: "{who} {is a member|are members} at epoch {generation}, with no partition for now.",

	roleRevokesAll:    "{who} {gives|give} up everything, as an eager member must before it joins again.",
	roleRevokesSome:   "{who} {gives|give} up only {change}, and {keeps|keep} any others.",
	roleRevokesToStop: "{who} {gives up its|give up their} partitions before stopping.",
	roleStarts:        "{who} {starts|start} to read {change}.",
	roleLost:          "{who} {finds that it is|find that they are} out of the group, and {drops|drop} everything.",
	roleStopping:      "{who} {is|are} asked to stop.",
	roleStopsStatic:   "{who} {stops|stop} with no LeaveGroup, so that a static member's place is kept until its session ends.",
	roleKilled:        "{who} {is|are} killed: the heartbeats stop, and no message tells the coordinator.",
	roleFrozen:        "{who} {stops|stop} processing, which heartbeats do not show, as they are sent in the background.",
	roleThawed:        "{who} {goes|go} on processing.",
	roleTimedOut:      "The coordinator removes {who}, having had no heartbeat for the session timeout{timeout}.",
	roleNeverReturned: "The coordinator removes {who}, which did not come back within the session timeout{timeout}.",
	roleEvicted:       "The coordinator removes {who}, having waited for the whole rebalance timeout{timeout}.",
	roleRemoved:       "The coordinator no longer lists {who}.",
}

// refusals has a sentence for an error, or for an error of one request.
var refusals = map[string]string{
	"Heartbeat " + errRebalancing:    "{who} {hears|hear} of the rebalance only in the answer to {its|their} next heartbeat.",
	"OffsetCommit " + errRebalancing: "The commit of {who} is refused, as the group is between two assignments.",
	errRebalancing:                   "Another round has begun, so {who} must join again.",
	errNeedsID:                       "The coordinator gives {who} {a member id|member ids} to join with, which is no failure.",

	"OffsetCommit UNKNOWN_MEMBER_ID": "The commit of {who} is refused, as {it is no longer a member|they are no longer members}.",
	"LeaveGroup UNKNOWN_MEMBER_ID":   "{who} {was|were} out of the group already.",
	"UNKNOWN_MEMBER_ID":              "The coordinator does not know {who} as {a member|members}, so {it|they} must join afresh.",
	"ILLEGAL_GENERATION":             "{who} {is|are} refused for naming a generation that is over.",
	"STALE_MEMBER_EPOCH":             "{who} {is|are} refused for naming an epoch that is over, and may try again with the new one.",
	"FENCED_MEMBER_EPOCH":            "{who} named the wrong epoch, and must drop everything and join afresh.",
	"FENCED_INSTANCE_ID":             "{who} {is|are} shut out, as another consumer has taken the instance id.",
	"UNRELEASED_INSTANCE_ID":         "{who} cannot join while a member with the same instance id has neither left nor timed out.",
	"INCONSISTENT_GROUP_PROTOCOL":    "{who} cannot join, having no protocol or assignor in common with the group.",
	"INVALID_SESSION_TIMEOUT":        "{who} cannot join with a session timeout outside the broker's limits.",
	"NOT_COORDINATOR":                "This broker is not the group's coordinator, so {who} must look for it again.",
	"COORDINATOR_NOT_AVAILABLE":      "The group has no coordinator at the moment, so {who} must try again.",
	"COORDINATOR_LOAD_IN_PROGRESS":   "The coordinator is still loading its groups, so {who} must try again.",
}

var (
	agreement = regexp.MustCompile(`\{([^{}|]*)\|([^{}|]*)\}`)
	// lifeTexts has the Text of each step that names no partitions and is no message.
	lifeTexts = map[role]string{
		roleStopping: "stopping", roleStopsStatic: "stopped", roleKilled: "killed", roleFrozen: "frozen", roleThawed: "thawed",
		roleTimedOut: "timed out", roleNeverReturned: "timed out", roleEvicted: "evicted", roleRemoved: "removed",
	}
)

// describe fills in the step's words.
func (s *Step) describe(nameTopics bool) {
	labels, all, change := make([]string, len(s.Parts)), Partitions{}, Partitions{}
	for i := range s.Parts {
		part := &s.Parts[i]
		labels[i], part.Text = part.Member, s.text(part.Partitions, nameTopics)
		all.addAll(part.Partitions)
		change.addAll(part.Change)
	}
	if s.first.msg == nil {
		change = all
	}
	s.Text = s.text(all, nameTopics)
	slices.SortFunc(labels, compareLabels)

	template := sentences[s.first.role]
	if s.first.role == roleRefused {
		template = cmp.Or(refusals[string(s.API)+" "+s.Error], refusals[s.Error], "The broker answers {who} with {error}.")
	}
	var coordinator, timeout string
	if s.first.msg != nil {
		coordinator = Printable(s.first.msg.Coordinator)
	}
	if s.first.timeout > 0 {
		timeout = " of " + Seconds(s.first.timeout).String()
	}
	s.Sentence = strings.NewReplacer(
		"{who}", Names(labels, "members"), "{change}", namePartitions(change, nameTopics), "{them}", prose.Agree(change.Len(), "it", "them"),
		"{generation}", strconv.Itoa(int(s.Generation)), "{leader}", s.Leader, "{assignor}", cmp.Or(s.Assignor, "chosen"),
		"{coordinator}", coordinator, "{timeout}", timeout, "{error}", s.Error,
	).Replace(agreement.ReplaceAllString(template, prose.Agree(len(labels), "$1", "$2")))
}

func (p Partitions) addAll(other Partitions) {
	for topic, numbers := range other {
		p[topic] = append(p[topic], numbers...)
	}
}

// text is the few words on an arrow or beside a lifeline.
func (s *Step) text(partitions Partitions, nameTopics bool) string {
	list := func() string { return briefly(partitions, nameTopics) }
	switch role := s.first.role; role {
	case roleRefused:
		return s.Error
	case roleFound:
		return Printable(s.first.msg.Coordinator)
	case roleJoined, roleReadmitted:
		return fmt.Sprintf("generation %d", s.Generation)
	case roleLeads:
		return fmt.Sprintf("generation %d, you lead %s", s.Generation, s.listShares(", ", func(share Share) string { return share.Member }))
	case roleAssigns:
		return "runs " + cmp.Or(s.Assignor, "the assignor")
	case roleSyncPlan:
		return "SyncGroup " + s.listShares("  ", func(share Share) string { return share.Member + ": " + briefly(share.Partitions, nameTopics) })
	case roleSynced, roleSyncedLess:
		return list()
	case roleGiven, roleAskedBack, roleAdmittedEmpty:
		return fmt.Sprintf("epoch %d: %s", s.Generation, list())
	case roleNewEpoch:
		return fmt.Sprintf("epoch %d", s.Generation)
	case roleReleased, roleTook:
		return "heartbeat: owns " + list()
	case roleLeft, roleKept:
		return "OK"
	case roleRevokesAll, roleRevokesSome, roleRevokesToStop, roleStarts, roleLost:
		return string(s.Kind) + " " + list()
	}
	switch {
	case s.first.msg == nil:
		return lifeTexts[s.first.role]
	case s.API != ConsumerGroupHeartbeat:
		return string(s.API)
	case s.Generation > 0:
		return "heartbeat" // the request's whole name would not fit between two lifelines
	}
	return fmt.Sprintf("heartbeat: epoch %d", s.Generation)
}

// longestBrief is how many partitions or members a few words can name.
const longestBrief = 6

func (s *Step) listShares(separator string, word func(Share) string) string {
	if len(s.Shares) > longestBrief/2 {
		return Count(len(s.Shares), "member")
	}
	words := make([]string, len(s.Shares))
	for i, share := range s.Shares {
		words[i] = word(share)
	}
	return strings.Join(words, separator)
}

// briefly writes "0, 1", "orders-0, refunds-1", "12 partitions" or "nothing".
func briefly(p Partitions, nameTopics bool) string {
	switch n := p.Len(); {
	case n == 0:
		return "nothing"
	case n > longestBrief || nameTopics && n > longestBrief/2:
		return Count(n, "partition")
	}
	var words []string
	for _, tp := range p.Sorted() {
		if nameTopics {
			words = append(words, Printable(tp.Name()))
		} else {
			words = append(words, strconv.Itoa(int(tp.Partition)))
		}
	}
	return strings.Join(words, ", ")
}

// namePartitions is briefly for a sentence: "partition 2", "partitions 0, 1".
func namePartitions(p Partitions, nameTopics bool) string {
	if n := p.Len(); n > 0 && n <= longestBrief && !nameTopics {
		return prose.Agree(n, "partition ", "partitions ") + briefly(p, false)
	}
	return briefly(p, nameTopics)
}
