package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/text"
)

// eventTypes is the value of --only. With none, every event is printed.
type eventTypes []group.EventType

func (t *eventTypes) Type() string { return "TYPE,..." }

func (t *eventTypes) String() string { return strings.Join(typeNames(*t), ",") }

func (t *eventTypes) Set(list string) error {
	names := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	if len(names) == 0 {
		return errors.New("want event types, such as finding,cleared,deploy")
	}
	known := typeNames(group.EventTypes())
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no event type %q: %s", name, text.Suggest(name, known))
		}
		*t = append(*t, group.EventType(name))
	}
	return nil
}

func typeNames(types []group.EventType) (names []string) {
	for _, t := range types {
		names = append(names, string(t))
	}
	return names
}

func (t *eventTypes) allows(e group.Event) bool { return len(*t) == 0 || slices.Contains(*t, e.Type) }
