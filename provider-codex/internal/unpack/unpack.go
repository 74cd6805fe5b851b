// Package unpack is where package zstd puts its decoder.
package unpack

import "io"

// Zstd is nil in a program that does not import package zstd.
var Zstd func(io.Reader) (io.ReadCloser, error)
