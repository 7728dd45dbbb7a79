package observetest

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Pretend answers DescribeGroups for that one group with the description.
func (c *Cluster) Pretend(described kmsg.DescribeGroupsResponseGroup) {
	Answer(c, func(r *kmsg.DescribeGroupsRequest) kmsg.Response {
		if !slices.Equal(r.Groups, []string{described.Group}) {
			return nil
		}
		return &kmsg.DescribeGroupsResponse{Groups: []kmsg.DescribeGroupsResponseGroup{described}}
	})
}

// CallGroupsDead describes every classic group as Dead while dead says so, as some
// services do with a group that has no members. Its commits stay.
func (c *Cluster) CallGroupsDead(dead func() bool) {
	Answer(c, func(r *kmsg.DescribeGroupsRequest) kmsg.Response {
		if !dead() {
			return nil
		}
		response := &kmsg.DescribeGroupsResponse{}
		for _, name := range r.Groups {
			response.Groups = append(response.Groups, kmsg.DescribeGroupsResponseGroup{Group: name, State: "Dead"})
		}
		return response
	})
}

// PretendListed makes every broker list exactly these groups.
func (c *Cluster) PretendListed(groups ...kmsg.ListGroupsResponseGroup) {
	Answer(c, func(*kmsg.ListGroupsRequest) kmsg.Response { return &kmsg.ListGroupsResponse{Groups: groups} })
}

// PretendStreams makes the cluster's only listed group a Stable streams group,
// which kfake lacks, with one member whose client id is app.
func (c *Cluster) PretendStreams(name string) {
	c.t.Helper()
	c.PretendStreamsGroup(kmsg.StreamsGroupDescribeResponseGroup{
		Group: name, State: "Stable", Members: []kmsg.StreamsGroupDescribeResponseGroupMember{{MemberID: "m", ClientID: "app"}},
	})
}

// PretendStreamsGroup is PretendStreams with that description.
func (c *Cluster) PretendStreamsGroup(described kmsg.StreamsGroupDescribeResponseGroup) {
	c.t.Helper()
	versions, err := kmsg.NewPtrApiVersionsRequest().RequestWith(c.t.Context(), c.Client)
	Must(c.t, err)
	keys := append(slices.Clone(versions.ApiKeys), kmsg.ApiVersionsResponseApiKey{ApiKey: kmsg.StreamsGroupDescribe.Int16()})
	Answer(c, func(*kmsg.ApiVersionsRequest) kmsg.Response {
		response := kmsg.NewPtrApiVersionsResponse()
		response.ApiKeys = keys
		return response
	})
	c.PretendListed(kmsg.ListGroupsResponseGroup{Group: described.Group, ProtocolType: "streams", GroupState: described.State, GroupType: "streams"})
	Answer(c, func(*kmsg.StreamsGroupDescribeRequest) kmsg.Response {
		return &kmsg.StreamsGroupDescribeResponse{Groups: []kmsg.StreamsGroupDescribeResponseGroup{described}}
	})
}

// PretendLeaderless makes one partition have no leader, of the only topic that
// will be asked about.
func (c *Cluster) PretendLeaderless(topic string, partition int32) {
	c.t.Helper()
	request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}
	metadata, err := request.RequestWith(c.t.Context(), c.Client)
	Must(c.t, err)
	partitions := slices.Clone(metadata.Topics[0].Partitions)
	for i := range partitions {
		if p := &partitions[i]; p.Partition == partition {
			p.Leader, p.ErrorCode = -1, 5 // LEADER_NOT_AVAILABLE
		}
	}
	Answer(c, func(*kmsg.MetadataRequest) kmsg.Response {
		return &kmsg.MetadataResponse{Brokers: metadata.Brokers, Topics: []kmsg.MetadataResponseTopic{{Topic: &topic, Partitions: partitions}}}
	})
}

// HangLogs makes a broker answer everything but ListOffsets, while hung says so.
func (c *Cluster) HangLogs(node int32, hung func() bool) {
	c.ControlKey(kmsg.ListOffsets.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		return nil, nil, c.CurrentNode() == node && hung()
	})
}
