package console

import "runtime/debug"

// TuneCollector trades memory for time: reading a history makes much garbage, and keeps little.
func TuneCollector() {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(1 << 30)
}
