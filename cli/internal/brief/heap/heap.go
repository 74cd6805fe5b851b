// Package heap makes room on the heap.
package heap

// Reserve has the system map the heap's next megabyte in one step, where it can.
// Page by page, the faults for it cost about 3% of a commit.
func Reserve() { populate(1 << 20) }
