package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// member is what a consumer does and logs, whichever library calls it.
type member struct {
	name     string
	settings map[string]string
	stop     func()
	memberID string
	workTime atomic.Pointer[time.Duration]
	// working lets one record be processed at a time, as in the other libraries' members.
	working sync.Mutex
}

func newMember(name string, pairs []string, stop func()) *member {
	m := &member{name: name, settings: map[string]string{}, stop: stop}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		m.settings[key] = value
	}
	m.workTime.Store(new(millis(m.settings["work"])))
	return m
}

func millis(number string) time.Duration {
	d, err := time.ParseDuration(number + "ms")
	if err != nil {
		log.Fatal(err)
	}
	return d
}

func (m *member) run(ctx context.Context) {
	serve := serveFranz
	if m.settings["library"] == "sarama" {
		serve = serveSarama
	}
	if err := serve(ctx, m); err != nil {
		m.log("failed", err.Error())
	}
	m.log("closed", "")
}

func (m *member) list(key string) []string { return strings.Split(m.settings[key], ",") }
func (m *member) fromEarliest() bool       { return m.settings["auto.offset.reset"] == "earliest" }
func (m *member) readsCommitted() bool     { return m.settings["isolation.level"] == "read_committed" }

func (m *member) log(what, detail string) {
	fmt.Println(time.Now().UnixMicro(), m.name, what, strings.ReplaceAll(detail, "\n", " "))
}

func (m *member) logCallback(what string, partitions map[string][]int32) {
	var names []string
	for topic, numbers := range partitions {
		for _, n := range numbers {
			names = append(names, fmt.Sprint(topic, ":", n))
		}
	}
	m.log(what, strings.Join(names, " "))
}

func (m *member) assigned(memberID string, partitions map[string][]int32) {
	m.logCallback("assigned", partitions)
	if memberID != m.memberID {
		m.memberID = memberID
		m.log("member_id", memberID)
	}
}

func (m *member) revoked(partitions map[string][]int32) {
	m.logCallback("revoked", partitions)
	if len(partitions) > 0 {
		time.Sleep(millis(m.settings["revoke"]))
	}
}

func (m *member) work(records int) {
	m.working.Lock()
	defer m.working.Unlock()
	time.Sleep(time.Duration(records) * *m.workTime.Load())
}
