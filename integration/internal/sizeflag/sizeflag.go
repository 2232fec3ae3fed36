// Package sizeflag is a command-line flag for a number of bytes.
package sizeflag

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
)

// A Size is a number of bytes, and a [flag.Value] that accepts forms such as
// 4096, 500kB and 8MiB.
type Size int

// Set parses a size.
func (s *Size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt {
		return errors.New("want a number of bytes, such as 8MiB")
	}
	*s = Size(n)
	return nil
}

// String rounds the size to a binary unit.
func (s Size) String() string { return humanize.IBytes(uint64(s)) }
