package heap

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// newest is so large that it gets pages of its own, at the end of what the heap has used.
var newest *[64 << 10]byte

// populate changes no content. If it fails, as before Linux 5.14, the pages come when they are touched.
func populate(size uintptr) {
	newest = new([64 << 10]byte)
	end := uintptr(unsafe.Pointer(newest)) + unsafe.Sizeof(*newest)
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, end, size, unix.MADV_POPULATE_WRITE)
}
