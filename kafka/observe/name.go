package observe

import (
	"cmp"
	"strconv"
	"strings"

	"partiscope/kafka/input"
)

// Resolve finds the group that a typed name means. Lists print an awkward name
// in quotes and with escapes, and some names cannot be typed any other way. So
// if no group has the name as it stands, those are undone.
func (c *Client) Resolve(typed string) (name string, err error) {
	name, escaped := unescape(typed)
	if !escaped {
		return typed, nil
	}
	for _, candidate := range []string{typed, name} {
		var poll *input.Poll
		if poll, err = c.Describe(candidate); err == nil && poll.State != input.StateDead {
			return candidate, nil
		}
		if Passing(err) {
			break
		}
	}
	return typed, err
}

// unescape undoes Go's quoting, whether or not a shell has taken the quotes off.
func unescape(typed string) (name string, escaped bool) {
	quoted := typed
	if !strings.HasPrefix(typed, `"`) {
		quoted = `"` + typed + `"`
	}
	name, err := strconv.Unquote(quoted)
	return name, err == nil && name != typed
}

// labelOf is what inputs call a group. Kafka allows the empty name, but to the
// reducer that means no group, so it goes by its quoted form.
func labelOf(name string) string { return cmp.Or(name, `""`) }
