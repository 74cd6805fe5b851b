package wrap

import "os"

func passedSignals() []os.Signal { return []os.Signal{os.Interrupt} }

// sentByTerminal is always true: Windows gives Ctrl-C to every process of the console.
func sentByTerminal(os.Signal) bool { return true }
