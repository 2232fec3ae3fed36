package object

import (
	"debug/elf"
	"unsafe"
)

type elfFormat struct {
	strings []byte
	section uint64 // where the header of the strings' section is
}

func readELF(r *reader) (format, []Symbol) {
	var file elf.Header64
	r.decode(0, &file)
	sectionAt := func(i uint32) uint64 { return file.Shoff + uint64(i)*uint64(file.Shentsize) }
	var table, strs elf.Section64
	for i := uint32(0); elf.SectionType(table.Type) != elf.SHT_SYMTAB && !r.failed; i++ {
		r.decode(sectionAt(i), &table)
		r.failed = r.failed || i >= uint32(file.Shnum)
	}
	r.decode(sectionAt(table.Link), &strs)
	f := elfFormat{r.bytes(strs.Off, strs.Size), sectionAt(table.Link)}

	var symbols []Symbol
	for at := table.Off; at-table.Off < table.Size && !r.failed; at += elf.Sym64Size {
		var s elf.Sym64
		r.decode(at, &s)
		if bind := elf.ST_BIND(s.Info); bind != elf.STB_LOCAL {
			defined := elf.SectionIndex(s.Shndx) != elf.SHN_UNDEF
			symbols = append(symbols, Symbol{r.name(f.strings, s.Name), defined, bind == elf.STB_WEAK, at})
		}
	}
	return f, symbols
}

func (f elfFormat) rename(data []byte, symbols []Symbol) []byte {
	table := extend(f.strings, data, symbols, "", 0)
	var s elf.Section64
	le.PutUint64(data[f.section+uint64(unsafe.Offsetof(s.Off)):], uint64(len(data)))
	le.PutUint64(data[f.section+uint64(unsafe.Offsetof(s.Size)):], uint64(len(table)))
	return append(data, table...)
}
