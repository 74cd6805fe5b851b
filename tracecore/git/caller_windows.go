package git

import (
	"context"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/trace/trace/tracecore"
)

// longestCommandLine is in bytes of UTF-16.
const longestCommandLine = 64 << 10

func describeProcess(_ context.Context, _ tracecore.Env, pid string) (parent string, args []string) {
	id, _ := strconv.ParseUint(pid, 10, 32)
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return "", nil
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var basic windows.PROCESS_BASIC_INFORMATION
	err = windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil)
	if err != nil {
		return "", nil
	}
	line := new(struct {
		windows.NTUnicodeString
		_ [longestCommandLine]byte
	})
	err = windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(line), uint32(unsafe.Sizeof(*line)), nil)
	if err != nil {
		return "", nil
	}
	args, _ = windows.DecomposeCommandLine(line.String())
	return strconv.FormatUint(uint64(basic.InheritedFromUniqueProcessId), 10), args
}
