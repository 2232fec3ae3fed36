// Package object lists and renames the global symbols of 64-bit ELF, Mach-O and
// COFF object files, so that generating needs no binutils.
//
// All three formats refer to a symbol by its index, and keep its name in a
// table of strings. Renaming moves that table to the end of the file, with the
// new names added, and leaves every index alone.
package object

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"errors"
	"slices"
)

// A Symbol is a global name that a file defines or needs.
type Symbol struct {
	Name    string // as C spells it
	Defined bool
	Weak    bool // a definition that others may repeat

	entry uint64 // where its record is in the file
}

// A File is an object file.
type File struct {
	Symbols []Symbol

	data   []byte
	format format
}

// A format is the symbol table of one file.
type format interface {
	// rename gives new names to the symbols whose records are at the given
	// offsets. It may change data.
	rename(data []byte, symbols []Symbol) []byte
}

var (
	le = binary.LittleEndian

	errFormat  = errors.New("not a 64-bit ELF, Mach-O or COFF object file")
	errDamaged = errors.New("the object file's symbol table is damaged")
)

// Parse reads the symbol table of an object file, and keeps data.
func Parse(data []byte) (*File, error) {
	f, r := &File{data: data}, &reader{data: data}
	switch {
	case bytes.HasPrefix(data, []byte(elf.ELFMAG+"\x02\x01")):
		f.format, f.Symbols = readELF(r)
	case len(data) < 4:
		return nil, errFormat
	case le.Uint32(data) == macho.Magic64:
		f.format, f.Symbols = readMachO(r)
	case le.Uint16(data) == pe.IMAGE_FILE_MACHINE_AMD64 || le.Uint16(data) == pe.IMAGE_FILE_MACHINE_ARM64:
		f.format, f.Symbols = readCOFF(r)
	default:
		return nil, errFormat
	}
	if r.failed {
		return nil, errDamaged
	}
	return f, nil
}

// Rename returns a copy of the file in which each symbol has the name that
// newName gives it.
func (f *File) Rename(newName func(Symbol) string) []byte {
	var changed []Symbol
	for _, s := range f.Symbols {
		if name := newName(s); name != s.Name {
			s.Name = name
			changed = append(changed, s)
		}
	}
	return f.format.rename(slices.Clone(f.data), changed)
}

// A reader reads at offsets that come from the file itself. Past the end it
// gives zeros and remembers the failure.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) bytes(at, n uint64) []byte {
	if size := uint64(len(r.data)); at > size || n > size-at {
		r.failed = true
		return nil
	}
	return r.data[at : at+n : at+n]
}

// decode fills the fixed-size value that v points to.
func (r *reader) decode(at uint64, v any) {
	if _, err := binary.Decode(r.bytes(at, uint64(binary.Size(v))), le, v); err != nil {
		r.failed = true
	}
}

// name returns the string at an offset in a table of strings.
func (r *reader) name(table []byte, at uint32) string {
	name, _, ok := bytes.Cut(table[min(int(at), len(table)):], []byte{0})
	r.failed = r.failed || !ok
	return string(name)
}

// extend adds the names of symbols to a table of strings, and stores the offset
// of each in the 32-bit field that lies field bytes into its record in data.
func extend(table, data []byte, symbols []Symbol, prefix string, field uint64) []byte {
	table = slices.Clone(table)
	for _, s := range symbols {
		le.PutUint32(data[s.entry+field:], uint32(len(table)))
		table = append(table, prefix+s.Name+"\x00"...)
	}
	return table
}
