// Command partiscope shows who owns which partition of a Kafka consumer group,
// live, in a terminal.
package main

import (
	"os"

	"partiscope/model/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
