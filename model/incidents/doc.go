// Package incidents scores watch against the truth. TestStage stages faults and healthy
// groups on a stock Apache Kafka, with consumers of nine client libraries, and records each
// with the built program. TestScore replays the recordings, and compares what is said
// with the members' own callbacks. "make incidents" does both.
// The recordings in testdata need no broker, and are judged by every test run.
//
// An incident is three files: NAME.jsonl is the recording, NAME.log has the callbacks
// and what was done to the members, and NAME.json has the parameters and the right verdict.
package incidents
