//go:build !linux

package heap

func populate(uintptr) {}
