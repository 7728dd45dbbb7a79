package incidents

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
)

// member stands for a process of the application. A static one keeps its name when it restarts.
type member struct {
	run                           *run
	host                          *host
	process, clientID, instanceID string
	protocol                      string
	topics                        []string
	// assigned is what a self-assigned consumer reads.
	assigned []string
	// alone gives it a host of its own, which can be killed.
	alone  bool
	starts int
}

func (r *run) newMember() *member {
	n := len(r.members)
	m := &member{run: r, host: r.stage.hosts[r.library().language], process: fmt.Sprint("p", n), protocol: r.Protocol}
	for _, t := range r.Params.Topics {
		m.topics = append(m.topics, t.Name)
	}
	for i, p := range r.partitions() {
		if r.Protocol == selfAssigned && i%r.Params.Members == n {
			m.assigned = append(m.assigned, p)
		}
	}
	if r.Params.Static {
		m.instanceID = fmt.Sprint("ledger-node-", n)
	}
	switch {
	case r.Params.ClientIDs == "pod" && r.Params.SameIDs:
		m.clientID = fmt.Sprint("billing-", n)
	case r.Params.ClientIDs == "pod":
		replicaSet := []string{"7d9f8c6b54", "5c4b7f9d86"}[min(n/r.Params.Members, 1)]
		m.clientID = fmt.Sprintf("billing-%s-%05x", replicaSet, r.rand.IntN(1<<20))
	case r.Params.ClientIDs == "long":
		m.clientID = fmt.Sprintf("com.example.payments.settlement-%08x-eu-west-1-orders-listener-0", r.rand.Uint32())
	case r.Client == librdkafka:
		m.clientID = "rdkafka"
	case r.library().language != onJVM: // the library sets its own
	case r.Client == connect:
		m.clientID = fmt.Sprint("connector-consumer-", r.Name, "-", n)
	case r.Params.Static:
		m.clientID = "consumer-" + r.Name + "-" + m.instanceID
	case r.Params.Streams == "":
		m.clientID = "consumer-" + r.Name + "-1" // Java's default for the first consumer of a JVM
	}
	r.members = append(r.members, m)
	return m
}

func (m *member) settings() map[string]string {
	r, p := m.run, m.run.Params
	settings := map[string]string{
		"bootstrap.servers": r.stage.broker,
		"library":           r.Client,
		"on_poison":         p.OnPoison,
		"topics":            strings.Join(m.topics, ","),
		"work":              fmt.Sprint(p.WorkMs),
		"revoke":            fmt.Sprint(p.RevokeMs),
		"hang":              fmt.Sprint(p.HangMs),
		"reopen":            fmt.Sprint(p.ReopenMs),
		"hang_after":        fmt.Sprint(p.HangAfterMs),
	}
	maps.Copy(settings, p.Settings)
	if p.Streams != "" {
		settings["streams"], settings["application.id"] = p.Streams, r.Name
		settings["state.dir"] = filepath.Join(r.stage.scratch, r.Name+"-"+m.process)
		return settings
	}
	settings["group.id"] = r.Name
	if m.clientID != "" {
		settings["client.id"] = m.clientID
	}
	if m.instanceID != "" {
		settings["group.instance.id"] = m.instanceID
	}
	switch { // only franz-go is cooperative by default
	case m.protocol == selfAssigned:
		settings["assign"] = strings.Join(m.assigned, ",")
	case m.protocol == share:
		settings["share"] = "true"
	case m.protocol == kip848:
		settings["group.protocol"] = "consumer"
	case m.protocol == cooperative && r.library().language == onJVM:
		settings["partition.assignment.strategy"] = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
	case m.protocol == cooperative && r.Client == librdkafka:
		settings["partition.assignment.strategy"] = "cooperative-sticky"
	}
	return settings
}

func (m *member) name() string { return m.run.Name + "/" + m.process }

func (m *member) note(what string) { m.run.note(entry{Process: m.process, What: what}) }

func (m *member) start() {
	if m.alone {
		own, err := m.run.stage.startHost(m.run.library().language)
		m.run.check(err)
		m.host = own
	}
	words := []string{"start", m.name()}
	for key, value := range m.settings() {
		words = append(words, key+"="+value)
	}
	m.run.note(entry{Process: m.process, What: "start", Text: m.protocol, ClientID: m.clientID, InstanceID: m.instanceID})
	m.starts++
	m.run.check(m.host.send(words...))
}

func (m *member) tell(command string, arguments ...string) {
	m.run.note(entry{Process: m.process, What: command, Text: strings.Join(arguments, " ")})
	m.run.check(m.host.send(append([]string{command, m.name()}, arguments...)...))
}

func (m *member) closed(log journal) bool { return len(log.of(m.process).all("closed")) == m.starts }

// stop closes the consumer cleanly, and waits for that.
func (m *member) stop() {
	m.tell("stop")
	m.run.await(m.process+" to close", 60, m.closed)
}

func (m *member) kill() {
	m.note("kill")
	m.host.kill()
}

// discard ends the member once nobody watches.
func (m *member) discard() {
	if m.alone && m.starts > 0 {
		m.host.kill()
	} else if m.starts > 0 {
		_ = m.host.send("stop", m.name()) // a dead host has no members left to stop
	}
}
