package object

import (
	"bytes"
	"debug/pe"
	"strings"
)

const (
	coffExternal     = 2   // IMAGE_SYM_CLASS_EXTERNAL
	coffWeakExternal = 105 // IMAGE_SYM_CLASS_WEAK_EXTERNAL
	coffHeaderSize   = 20
	coffSectionSize  = 40
)

// coffFallback starts the name of the symbol that a weak external falls back on.
const coffFallback = ".weak."

// In COFF the strings follow the symbols and end the file. They start with
// their own size.
type coffFormat struct {
	strings []byte
	start   uint64
	amd64   bool
}

func readCOFF(r *reader) (format, []Symbol) {
	var file pe.FileHeader
	r.decode(0, &file)
	first := uint64(file.PointerToSymbolTable)
	f := coffFormat{start: first + uint64(file.NumberOfSymbols)*pe.COFFSymbolSize, amd64: file.Machine == pe.IMAGE_FILE_MACHINE_AMD64}
	var size uint32
	r.decode(f.start, &size)
	f.strings = r.bytes(f.start, uint64(size))
	r.failed = r.failed || size < 4 || f.start+uint64(size) != uint64(len(r.data))

	var symbols []Symbol
	for at := first; at < f.start && !r.failed; {
		var s pe.COFFSymbol
		r.decode(at, &s)
		if weak := s.StorageClass == coffWeakExternal; weak || s.StorageClass == coffExternal {
			name := string(bytes.TrimRight(s.Name[:], "\x00"))
			if le.Uint32(s.Name[:]) == 0 {
				name = r.name(f.strings, le.Uint32(s.Name[4:]))
			}
			definition := s
			if weak { // its next record holds the index of the symbol that it falls back on
				var index uint32
				r.decode(at+pe.COFFSymbolSize, &index)
				r.decode(first+uint64(index)*pe.COFFSymbolSize, &definition)
			}
			var section pe.SectionHeader32
			if definition.SectionNumber > 0 {
				r.decode(coffHeaderSize+uint64(definition.SectionNumber-1)*coffSectionSize, &section)
			}
			defined := definition.SectionNumber > 0 || !weak && (s.SectionNumber != 0 || s.Value != 0) // a common symbol has a size
			weak = weak || section.Characteristics&pe.IMAGE_SCN_LNK_COMDAT != 0 || strings.HasPrefix(name, coffFallback)
			symbols = append(symbols, Symbol{name, defined, weak, at})
		}
		at += (1 + uint64(s.NumberOfAuxSymbols)) * pe.COFFSymbolSize
	}
	return f, symbols
}

func (f coffFormat) rename(data []byte, symbols []Symbol) []byte {
	for _, s := range symbols {
		le.PutUint32(data[s.entry:], 0) // says that the name is in the table
	}
	table := extend(f.strings, data, symbols, "", 4)
	le.PutUint32(table, uint32(len(table)))
	return append(data[:f.start], table...)
}

// libraryName returns what the C toolchain calls a symbol that f needs. ispc
// compiles for Microsoft's, and cgo links with MinGW, whose stack probe on amd64
// does the same under another name.
func (f *File) libraryName(name string) string {
	if coff, ok := f.format.(coffFormat); ok && coff.amd64 && name == "__chkstk" {
		return "___chkstk_ms"
	}
	return name
}
