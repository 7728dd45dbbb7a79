package group_test

import (
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func quiet(partitions int) func(int64) []at {
	return func(int64) []at { return make([]at, partitions) }
}

func TestPartitionWithNoOwner(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(13, pair, func(int64) []at { return []at{{0, 0}, {0, 0}, {5, 12}} })
	s.want("findings", s.findings(), []string{"t-2 has had no owner for at least 12 s. The group is Stable with 2 members, and 7 messages wait there."})
}

func TestRecordsWithNoCommitAreNotZero(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(13, pair, func(int64) []at { return []at{{0, 0}, {0, 0}, {-1, 10}, {-1, 10}, {-1, 10}} })
	s.wantFinding("the partitions have 30 records, none committed")
}

func TestNoMembers(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(200, nil, func(second int64) []at { return []at{flowing(second, 10, 10, 60)} })
	s.want("with commits advancing", []any{s.Main().SelfAssigned(), s.told(group.EventFinding, group.EventLeapt)}, []any{true, []string{}})

	s = newScript(t, input.Setup{})
	s.live(130, nil, func(second int64) []at { return []at{{0, 100 + second}} })
	s.wantVerdicts("with none", "1 info no_owner/no_members 0", "1 warning no_owner/no_members 0")
	s.live(30, nil, func(second int64) []at { return []at{{1, 100 + second}} })
	s.wantVerdicts("after a reset by one", "1 cleared")
	s.want("self-assigned", s.Main().SelfAssigned(), false)
}

func TestAGroupWhoseLastMemberWentHasNoOwnerAtOnce(t *testing.T) {
	s := newStock(t, 1, 1)
	s.run(5)
	s.remove("a")
	s.run(11)
	s.want("findings", s.findings(), []string{"t-0 has had no owner for 10 s. The group is Empty with 0 members, and 110 messages wait there."})
}

func TestATopicThatLosesItsLastSubscriber(t *testing.T) {
	other := listed("b")
	other.Topics, other.Assigned = []string{"u"}, nil
	s := newStock(t, 1, 2)
	s.run(10)
	s.pod("a").PolledMember = other
	s.run(25)
	s.wantVerdicts("while it may be restarting")
	s.run(10)
	s.wantVerdicts("findings", "1 warning no_owner/abandoned_topic 0 1")
}

func TestIdleMember(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(2, []input.PolledMember{listed("a", 0), listed("b", 1), listed("c", 2), listed("d")}, quiet(3))
	s.want("findings", s.findings(), []string{"1 member idle. d got nothing. d subscribes to t, with 3 partitions for 4 members."})
	s.wantVerdicts("a standby", "1 info idle/")
}

func TestAMemberWithNothingToReadInAGroupWithNoRows(t *testing.T) {
	typo, pattern, none := listed("a"), listed("a"), listed("a")
	typo.Topics, pattern.Topics, pattern.Pattern, none.Topics = []string{"odrers"}, nil, "x.*", nil
	for says, m := range map[string]input.PolledMember{"subscribes to odrers": typo, "subscribes to the pattern x.*": pattern, "names no topic": none} {
		s := newScript(t, input.Setup{})
		s.live(2, []input.PolledMember{m}, quiet(0))
		s.wantFinding("a got nothing. a " + says + ", and no such partition can be seen.")
	}
}

func TestAnIdleMembersPatternIsMatchedAgainstWholeNames(t *testing.T) {
	for pattern, want := range map[string][2]string{
		"(^)":    {"1 warning idle/", "and no such partition can be seen."}, // it matches only the start of a name
		"(^t.*)": {"1 info idle/", "with 1 partition for 2 members."},
	} {
		busy, idle := listed("a", 0), listed("b")
		busy.Topics, busy.Pattern, idle.Topics, idle.Pattern = nil, "(^t.*)", nil, pattern
		s := newScript(t, input.Setup{})
		s.live(2, []input.PolledMember{busy, idle}, quiet(1))
		s.wantVerdicts(pattern, want[0])
		s.wantFinding("b subscribes to the pattern " + pattern + ", " + want[1])
	}
}

func TestSkew(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(2, []input.PolledMember{listed("a", 0, 1, 2, 3), listed("b", 4)}, quiet(5))
	s.want("of partitions", s.findings(), []string{"Partitions are shared unevenly. a has 4 partitions and b has 1."})

	s = newScript(t, input.Setup{})
	s.live(45, pair, func(second int64) []at { return []at{flowing(second, 10, 10, 1), flowing(second, 200, 200, 1)} })
	s.want("of traffic", s.findings(), []string{"b gets far more than its share of messages. Its partitions receive about 200 a second, and the other members' 10 each."})
}

func TestAdviceOnRangeSaysWhatEachClientCanChangeTo(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(2, []input.PolledMember{listed("a", 0, 1, 2, 3), listed("b", 4)}, quiet(5))
	s.wantText(s.Main().Findings[0].Advice, "In Java, try cooperative-sticky. In librdkafka, try roundrobin")
}

func TestAPartitionWithTwoHolders(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(3, []input.PolledMember{listed("a", 0, 1), listed("b", 0, 2)}, quiet(3))
	g := s.Main()
	s.want("held", []any{g.Member("a").Partitions(), g.Member("b").Partitions(), len(g.Partitions[0].Holders()), len(g.Rebalances)}, []any{of(0, 1), of(0, 2), 2, 0})
	s.wantVerdicts("findings", "1 warning shared/double_assignment 0")
	s.live(5, []input.PolledMember{listed("a", 0, 1), listed("b", 2)}, quiet(3))
	s.wantVerdicts("once it is mended", "1 cleared")
	s.want("holders", len(g.Partitions[0].Holders()), 1)
}

func TestAMemberThatHoldsWhatItDidNotSubscribeTo(t *testing.T) {
	s := newStock(t, 2, 4)
	s.pod("b").Topics = []string{"mails"}
	s.logs[2].skipped, s.logs[3].skipped = true, true
	s.run(200)
	s.wantFinding("b at 10.0.0.1 subscribes to mails, but was given t-2 and t-3.")
	s.wantVerdicts("findings", "1 warning misassigned/not_subscribed 2 3")
}

func TestCommitsThatJump(t *testing.T) {
	jumps := []group.EventType{group.EventRewound, group.EventLeapt}
	s := newStock(t, 1, 2)
	s.logs[0].end = 5100
	s.run(5)
	s.remove("a")
	s.run(5)
	s.logs[0].committed = 0
	s.run(5)
	s.logs[0].committed = s.logs[0].end
	s.run(1)
	s.want("in a stopped group", s.told(jumps...), []string{
		"commit went back: t [0] now at offset 0, so 5,150 messages will be read again",
		"commit leapt ahead: t [0] now at offset 5250, passing over 5,250 offsets: messages were skipped, unless compaction had removed them",
	})

	s = newStock(t, 1, 1)
	s.pod("a").speed, s.logs[0].end = 10, 100_000
	s.run(40)
	s.logs[0].read = s.logs[0].end
	s.run(5)
	s.want("by an owner that was far behind", len(s.told(jumps...)), 1)
}

func TestRetentionNearingTheCommit(t *testing.T) {
	s := newStock(t, 1, 1)
	log := s.logs[0]
	*log = stockLog{end: 20_000, read: 3000, committed: 3000, rate: 10}
	s.pod("a").speed = 10
	s.run(10)
	s.wantVerdicts("with a backlog alone")
	log.start = 2000
	s.run(10)
	s.wantVerdicts("before the loss", "1 warning retention/retention_overtaking 0")
	log.start = 4000
	s.run(1)
	s.wantVerdicts("after it", "1 critical retention/retention_overtaking 0")

	s = newStock(t, 1, 1)
	for range 20 {
		s.run(10)
		s.logs[0].start = s.logs[0].committed - 20
	}
	s.wantVerdicts("with short retention and no backlog")
}
