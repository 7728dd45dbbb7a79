package e2e

import (
	"os"
	"testing"
	"time"

	"partiscope/kafka/record/recordtest"
)

// BenchmarkReplayOfANight opens 8 hours of a busy group of 1,000 partitions on a screen, waits
// until all of it has loaded, and goes to its end.
func BenchmarkReplayOfANight(b *testing.B) {
	for _, name := range []string{"night.jsonl", "night.jsonl.gz"} {
		b.Run(name, func(b *testing.B) {
			path := recordtest.Write(b, name, recordtest.BusyWatch(1000), 8*time.Hour)
			file, err := os.Stat(path)
			must(b, err)
			for b.Loop() {
				cmd, spent := metered(b, built(b, "replay", path))
				s := benchTerminal.run(b, cmd)
				shown := s.awaitPattern(`(?s)● Stable.*loading`).at
				for s.screen().has("loading") { // for longer than await would wait
					s.press("")
					time.Sleep(100 * time.Millisecond)
				}
				loaded := time.Since(s.began)
				s.press(":", "9h", keyEnter)
				s.see("THE END")
				s.press("q")
				s.endsWith(0)
				report(b, map[string]float64{
					"first-picture-ms": milliseconds(shown.Sub(s.began)), "loaded-s": loaded.Seconds(),
					"cpu-s": spent().CPU.Seconds(), "MiB": spent().MiB, "file-MiB": float64(file.Size()) / (1 << 20),
				})
			}
		})
	}
}
