// Package bench is empty, and is kept because its import path was released. The
// benchmarks of the whole program are in [partiscope/model/e2e].
package bench
