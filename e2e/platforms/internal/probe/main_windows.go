// Command probe shows the tests under Wine what a Windows program is given.
//
//	probe args ARG...     prints the arguments as JSON, split as Node.js and Rust split them
//	probe push ARG...     starts the command in PROBE_HOOK, as git starts a hook
package main

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"unsafe"
)

func main() {
	if os.Args[1] == "args" {
		_ = json.NewEncoder(os.Stdout).Encode(runtimeArguments()[2:])
		return
	}
	words := strings.Fields(os.Getenv("PROBE_HOOK"))
	hook := exec.Command(words[0], words[1:]...)
	hook.Stdin = os.Stdin
	hook.Stderr = os.Stderr
	if err := hook.Run(); err != nil {
		log.Fatal(err)
	}
}

// runtimeArguments asks Microsoft's C runtime. Go's own splitting reads doubled quotes by an older rule.
func runtimeArguments() []string {
	runtime := syscall.NewLazyDLL("ucrtbase.dll")
	const unexpanded = 1
	_, _, _ = runtime.NewProc("_configure_wide_argv").Call(unexpanded)
	count, _, _ := runtime.NewProc("__p___argc").Call()
	vector, _, _ := runtime.NewProc("__p___wargv").Call()
	var args []string
	for _, arg := range unsafe.Slice(**(****[1 << 15]uint16)(unsafe.Pointer(&vector)), **(**int32)(unsafe.Pointer(&count))) {
		args = append(args, syscall.UTF16ToString(arg[:]))
	}
	return args
}
