package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The flag types here refuse a bad value while it is parsed, saying what would
// be right.

// choice is one of a few words, in any letter case.
type choice[T ~string] struct {
	value   *T
	options []T
}

func (c choice[T]) String() string { return string(*c.value) }
func (choice[T]) Type() string     { return "name" }

func (c choice[T]) Set(text string) error {
	word := T(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(c.options, word) {
		return errors.New("want " + alternatives(c.options))
	}
	*c.value = word
	return nil
}

func alternatives[T ~string](options []T) string {
	words := make([]string, len(options))
	for i, option := range options {
		words[i] = string(option)
	}
	if len(words) == 1 {
		return words[0]
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// bounded is a whole number within limits.
type bounded struct {
	value       *int
	least, most int
}

func (b bounded) String() string { return strconv.Itoa(*b.value) }
func (bounded) Type() string     { return "n" }

func (b bounded) Set(text string) error {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < b.least || n > b.most {
		return fmt.Errorf("want a whole number from %d to %d", b.least, b.most)
	}
	*b.value = n
	return nil
}

// duration is a time such as 600ms or 2m, where a bare number is seconds.
type duration struct {
	value *time.Duration
	// A most of zero is no limit.
	least, most time.Duration
}

func (duration) Type() string { return "duration" }

func (d duration) String() string {
	if *d.value == 0 {
		return "0"
	}
	return d.value.String()
}

func (d duration) Set(text string) error {
	text = strings.TrimSpace(text)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return errors.New("want a duration such as 500ms, 10s or 2m")
	case value < d.least:
		return fmt.Errorf("want at least %s", d.least)
	case d.most > 0 && value > d.most:
		return fmt.Errorf("want at most %s", d.most)
	}
	*d.value = value
	return nil
}
