// Package e2e holds the tests and benchmarks of the whole program. They run it as
// a user would, on a terminal or in a pipe, and look at it from outside.
//
// The harness is program_test.go, terminal_test.go and frame_test.go.
package e2e
