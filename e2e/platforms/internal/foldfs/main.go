//go:build linux

// Command foldfs shows a folder as macOS would: names keep their spelling, and
// match in any case and Unicode form. It is a process of its own, since one
// that serves a mount hangs when it starts a program there.
//
//	foldfs FOLDER MOUNT
//
// It prints a line once it is mounted, and unmounts at the end of its input.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
	"golang.org/x/text/unicode/norm"
)

func main() {
	folder, mount := os.Args[1], os.Args[2]
	tree := pathfs.NewPathNodeFs(folding{pathfs.NewLoopbackFileSystem(folder), folder}, nil)
	// Nothing is cached, since two names may be one file.
	connector := nodefs.NewFileSystemConnector(tree.Root(), &nodefs.Options{})
	server, err := fuse.NewServer(connector.RawFS(), mount, &fuse.MountOptions{DirectMountStrict: true, DisableXAttrs: true})
	if err != nil {
		log.Fatal(err)
	}
	go server.Serve()
	fmt.Println("mounted")
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err := syscall.Unmount(mount, syscall.MNT_DETACH); err != nil {
		log.Fatal(err)
	}
}

type folding struct {
	pathfs.FileSystem
	folder string
}

// stored spells a path as it is stored, as far as it exists.
func (f folding) stored(path string) string {
	if _, err := os.Lstat(filepath.Join(f.folder, path)); err == nil {
		return path
	}
	dir, name := f.stored(filepath.Dir(path)), filepath.Base(path)
	entries, _ := os.ReadDir(filepath.Join(f.folder, dir))
	for _, entry := range entries {
		if strings.EqualFold(norm.NFD.String(entry.Name()), norm.NFD.String(name)) {
			name = entry.Name()
		}
	}
	return filepath.Join(dir, name)
}

func (f folding) GetAttr(name string, c *fuse.Context) (*fuse.Attr, fuse.Status) {
	return f.FileSystem.GetAttr(f.stored(name), c)
}

func (f folding) Access(name string, mode uint32, c *fuse.Context) fuse.Status {
	return f.FileSystem.Access(f.stored(name), mode, c)
}

func (f folding) Chmod(name string, mode uint32, c *fuse.Context) fuse.Status {
	return f.FileSystem.Chmod(f.stored(name), mode, c)
}

func (f folding) Utimens(name string, accessed, modified *time.Time, c *fuse.Context) fuse.Status {
	return f.FileSystem.Utimens(f.stored(name), accessed, modified, c)
}

func (f folding) Truncate(name string, size uint64, c *fuse.Context) fuse.Status {
	return f.FileSystem.Truncate(f.stored(name), size, c)
}

func (f folding) Open(name string, flags uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return f.FileSystem.Open(f.stored(name), flags, c)
}

func (f folding) Create(name string, flags, mode uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return f.FileSystem.Create(f.stored(name), flags, mode, c)
}

func (f folding) OpenDir(name string, c *fuse.Context) ([]fuse.DirEntry, fuse.Status) {
	return f.FileSystem.OpenDir(f.stored(name), c)
}

func (f folding) Mkdir(name string, mode uint32, c *fuse.Context) fuse.Status {
	return f.FileSystem.Mkdir(f.stored(name), mode, c)
}

func (f folding) Rename(from, to string, c *fuse.Context) fuse.Status {
	source, target := f.stored(from), f.stored(to)
	if source == target {
		target = filepath.Join(filepath.Dir(source), filepath.Base(to))
	}
	return f.FileSystem.Rename(source, target, c)
}

func (f folding) Unlink(name string, c *fuse.Context) fuse.Status {
	return f.FileSystem.Unlink(f.stored(name), c)
}

func (f folding) Rmdir(name string, c *fuse.Context) fuse.Status {
	return f.FileSystem.Rmdir(f.stored(name), c)
}
