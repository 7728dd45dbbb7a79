// Package bench holds the benchmarks of the whole program. They build it, run it
// as a user would, and measure it from outside.
package bench
