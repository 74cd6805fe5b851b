package git

import (
	"context"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/trace/trace/tracecore"
)

// describeProcess reads the command line out of the process's own memory, where Windows keeps it.
func describeProcess(_ context.Context, _ tracecore.Env, pid string) (parent string, args []string) {
	id, _ := strconv.ParseUint(pid, 10, 32)
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ, false, uint32(id))
	if err != nil {
		return "", nil
	}
	defer func() { _ = windows.CloseHandle(process) }()
	// These are numbers, since the collector must not follow pointers of another process.
	var basic struct{ status, block, affinity, priority, id, parent uintptr }
	err = windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil)
	var parameters [1]uintptr
	if err != nil || !readMemory(process, basic.block+unsafe.Offsetof(windows.PEB{}.ProcessParameters), parameters[:]) {
		return "", nil
	}
	var line [1]struct {
		bytes, room uint16
		address     uintptr
	}
	if !readMemory(process, parameters[0]+unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.CommandLine), line[:]) {
		return "", nil
	}
	text := make([]uint16, line[0].bytes/2)
	if !readMemory(process, line[0].address, text) {
		return "", nil
	}
	args, _ = windows.DecomposeCommandLine(windows.UTF16ToString(text))
	return strconv.FormatUint(uint64(basic.parent), 10), args
}

func readMemory[T any](process windows.Handle, address uintptr, into []T) bool {
	if len(into) == 0 {
		return false
	}
	size := uintptr(len(into)) * unsafe.Sizeof(into[0])
	return windows.ReadProcessMemory(process, address, (*byte)(unsafe.Pointer(&into[0])), size, nil) == nil
}
