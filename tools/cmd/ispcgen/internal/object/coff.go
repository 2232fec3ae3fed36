package object

import (
	"bytes"
	"debug/pe"
)

const (
	coffExternal    = 2 // IMAGE_SYM_CLASS_EXTERNAL
	coffHeaderSize  = 20
	coffSectionSize = 40
)

// In COFF the strings follow the symbols and end the file. They start with
// their own size.
type coffFormat struct {
	strings []byte
	start   uint64
}

func readCOFF(r *reader) (format, []Symbol) {
	var file pe.FileHeader
	r.decode(0, &file)
	first := uint64(file.PointerToSymbolTable)
	f := coffFormat{start: first + uint64(file.NumberOfSymbols)*pe.COFFSymbolSize}
	var size uint32
	r.decode(f.start, &size)
	f.strings = r.bytes(f.start, uint64(size))
	r.failed = r.failed || size < 4 || f.start+uint64(size) != uint64(len(r.data))

	var symbols []Symbol
	for at := first; at < f.start && !r.failed; {
		var s pe.COFFSymbol
		r.decode(at, &s)
		if s.StorageClass == coffExternal {
			name := string(bytes.TrimRight(s.Name[:], "\x00"))
			if le.Uint32(s.Name[:]) == 0 {
				name = r.name(f.strings, le.Uint32(s.Name[4:]))
			}
			var section pe.SectionHeader32
			if s.SectionNumber > 0 {
				r.decode(coffHeaderSize+uint64(s.SectionNumber-1)*coffSectionSize, &section)
			}
			defined := s.SectionNumber != 0 || s.Value != 0 // a common symbol has a size
			symbols = append(symbols, Symbol{name, defined, section.Characteristics&pe.IMAGE_SCN_LNK_COMDAT != 0, at})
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
