// Package verdict works out what is wrong with a group that is seen from outside. It has no
// clock: every call says what time it is. It has five layers, and the rules and the wording change nothing:
//
//	timing.go, library.go  how long a healthy member may take: known, learned, or its library's default
//	symptoms.go            what has been seen, kept by the trackers that it lists
//	rules*.go              a table of pure functions from symptoms to claims
//	lifecycle.go           turns claims into findings, with ids, and ends them
//	words*.go              puts a claim into words, in the terms of the group's library
//
// There is one measure of waiting, in backlog.go: the age of the oldest record that is surely
// readable and not committed.
package verdict
