package verdict

import "regexp"

// WholeNamesOnly explains the usual reason why a pattern stops matching in a move to KIP-848:
// under the classic protocol librdkafka is content with a part of the name.
const WholeNamesOnly = "Under KIP-848 a pattern must match a topic's whole name: ^orders.* matches orders-eu, and ^orders does not."

// TopicMatcher tests topics against a KIP-848 member's pattern as the coordinator does, with
// RE2 on the whole name. A pattern that Go cannot read is taken to match, which blames nobody.
func TopicMatcher(pattern string) func(topic string) bool {
	compiled, err := regexp.Compile(`^(?:` + pattern + `)$`)
	return func(topic string) bool { return err != nil || compiled.MatchString(topic) }
}
