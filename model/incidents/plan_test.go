package incidents

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
)

// kind is a story to stage, and the right verdict on it. Several rows may share a name.
type kind struct {
	name   string
	script func(*run)
	// cause is the right cause. Where polls need not single one out, finding is the right kind of finding.
	cause, finding string
	healthy        bool

	// groups is how many are staged. The seed picks their libraries from clients, each once before any twice.
	groups  int
	clients []string
	// protocols replaces the libraries' own.
	protocols []string
	// spread is "wide" for about 100 quiet partitions, or "trickle" for a message every few seconds.
	spread string
	// late lets at least one watch start in the middle of the fault.
	late bool
}

var (
	// tunable clients take Kafka's own settings, such as max.poll.interval.ms and group.instance.id.
	tunable = []string{java, librdkafka}
	// applications run in a process of their own, unlike Connect's tasks.
	applications = []string{java, spring, librdkafka, aiokafka, kafkaPython, kafkajs, sarama, franz}
	// longSessions leave a quiet group's dead member listed for long enough to be missed.
	longSessions = []string{java, spring, librdkafka, kafkaPython, kafkajs, franz}
	classic      = []string{eager, cooperative}
)

// kinds has the longest first, so that the run ends soon after the last start.
var kinds = []kind{
	{name: frozenBroker, script: freezeCoordinator, cause: "coordinator_outage", groups: 3, clients: applications},
	{name: "slow-commits", script: slowCommits, healthy: true, groups: 2, clients: tunable},
	{name: "streams", script: streams, healthy: true, groups: 2, clients: []string{java}, protocols: []string{cooperative}},
	{name: "cron", script: cron, healthy: true, groups: 3, clients: applications},
	{name: "slow", script: slowMember, cause: "slow_member", groups: 3, clients: []string{java, librdkafka, spring}, late: true},
	{name: "slow", script: slowMember, cause: "slow_member", groups: 2, clients: []string{kafkajs}},
	{name: "crash-loop", script: crashLoop, cause: "crash_loop", groups: 4, clients: applications},
	{name: "steady", script: steady, healthy: true, groups: 1, clients: []string{connect}},
	{name: "static", script: staticDeploy, cause: "member_silent", groups: 2, clients: tunable},
	{name: "poison-fails", script: poisonFailsTasks, cause: "stuck_message", groups: 2, clients: []string{connect}},
	{name: "slower", script: slowerProcessing, cause: "slower_processing", groups: 4, clients: applications},
	{name: "bursts", script: bursts, healthy: true, groups: 3, clients: applications},
	{name: "poison", script: poison, cause: "stuck_message", groups: 4, clients: []string{java, librdkafka, spring}, late: true},
	{name: "poison-throws", script: poisonThrows, cause: "stuck_message", groups: 1, clients: []string{kafkajs}},
	{name: "many-transactions", script: manyTransactions, healthy: true, groups: 3, clients: applications},
	{name: "undecodable", script: undecodable, finding: "stalled", groups: 2, clients: []string{java, spring}, late: true},
	{name: "undecodable", script: undecodable, finding: "stalled", groups: 1, clients: []string{spring}, spread: "trickle"},
	{name: "migration", script: migration, groups: 1, clients: []string{java, spring}, protocols: classic},
	// Kafka refuses to convert a group whose assignments carry user data, as those of cooperative-sticky do.
	{name: "migration", script: migration, groups: 1, clients: []string{librdkafka}, protocols: []string{eager}},
	{name: "hot", script: hotPartition, cause: "hot_partition", groups: 4, clients: applications, late: true},
	{name: "too-few", script: tooFewMembers, cause: "too_few_members", groups: 4, clients: applications, late: true},
	{name: "too-few", script: tooFewMembers, finding: "lag_growing", groups: 1, clients: []string{java}, protocols: []string{selfAssigned}},
	{name: "autoscaling", script: autoscaling, healthy: true, groups: 3, clients: applications},
	{name: "open-transaction", script: openTransaction, cause: "open_transaction", groups: 3, clients: applications, late: true},
	{name: "transactions", script: transactions, healthy: true, groups: 2, clients: applications},
	{name: "paused", script: pausedPartition, finding: "stalled", groups: 2, clients: []string{java}, protocols: []string{selfAssigned}},
	{name: "parallel", script: parallelConsumer, finding: "stalled", groups: 2, clients: []string{java}},
	{name: "deploy-surge", script: surgeDeploy, groups: 4, clients: applications},
	{name: "deploy-stop", script: stopDeploy, groups: 3, clients: applications},
	{name: "deploy-stop", script: stopDeploy, groups: 1, clients: applications, spread: "wide"},
	{name: "shrink", script: shrink, groups: 1, clients: applications},
	{name: "skip", script: skippedRecords, healthy: true, groups: 1, clients: []string{spring}},
	{name: "steady", script: steady, healthy: true, groups: 2, clients: applications},
	{name: "steady", script: steady, healthy: true, groups: 1, clients: applications, spread: "wide"},
	{name: "steady", script: steady, healthy: true, groups: 2, clients: applications, spread: "trickle"},
	{name: "abandoned", script: abandonedTopic, cause: "abandoned_topic", groups: 3, clients: []string{java, librdkafka, aiokafka, sarama, franz}},
	{name: "crash", script: crash, cause: "member_silent", groups: 3, clients: longSessions, spread: "wide"},
	{name: "crash", script: crash, cause: "member_silent", groups: 3, clients: longSessions, spread: "trickle"},
	{name: "crash", script: crash, cause: "member_silent", groups: 6, clients: longSessions, late: true},
	{name: "crash-replace", script: crashAndReplace, cause: "member_silent", groups: 4, clients: applications},
	{name: "freeze", script: freeze, cause: "member_silent", groups: 3, clients: []string{aiokafka, sarama, kafkajs}},
	{name: "fenced", script: fenced, groups: 2, clients: tunable, protocols: classic, late: true},
	{name: "crash", script: crash, cause: "member_silent", groups: 2, clients: []string{aiokafka, sarama}},
}

func random(name string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(*seed, hash.Sum64()))
}

// plan lists what to stage. Each run draws from a source of its own, so that -only changes none.
func plan() (runs []*run) {
	taken := map[string]int{}
	for _, k := range kinds {
		var ofKind []*run
		for i, in := range k.draw() {
			if taken[in.Name]++; taken[in.Name] > 1 {
				in.Name += fmt.Sprint("-", taken[in.Name])
			}
			ofKind = append(ofKind, newRun(in, k, i))
		}
		if k.late && !slices.ContainsFunc(ofKind, func(r *run) bool { return r.Params.LateWatch }) {
			ofKind[random(k.name).IntN(len(ofKind))].Params.LateWatch = true
		}
		runs = append(runs, ofKind...)
	}
	return runs
}

// draw picks a library and a protocol for each of the kind's groups.
func (k kind) draw() (list []incident) {
	title := strings.TrimPrefix(k.spread+"-"+k.name, "-")
	source := random(title)
	order, firstProtocol := source.Perm(len(k.clients)), source.IntN(6)
	for i := range k.groups {
		in := incident{Kind: k.name, Healthy: k.healthy, Cause: k.cause, Finding: k.finding, Seed: *seed}
		in.Client = k.clients[order[i%len(order)]]
		protocols := k.protocols
		if protocols == nil {
			protocols = libraries[in.Client].protocols
		}
		in.Protocol = protocols[(firstProtocol+i%len(order)+i/len(order))%len(protocols)]
		in.Name = fmt.Sprintf("%s-%s-%s", title, in.Protocol, in.Client)
		if k.name == frozenBroker {
			in.Name = withFirstCoordinator(in.Name)
		}
		list = append(list, in)
	}
	return list
}
