package object

import (
	"debug/macho"
	"strings"
	"unsafe"
)

const (
	machoHeaderSize = 32
	machoSymbolSize = 16

	machoDebugging = 0xe0 // N_STAB
	machoTypeMask  = 0x0e // N_TYPE, which is zero when undefined
	machoExternal  = 0x01 // N_EXT
	machoWeak      = 0x80 // N_WEAK_DEF
)

type machoFormat struct {
	strings []byte
	start   uint64 // where the strings are
	command uint64 // where the load command of the symbol table is
}

func readMachO(r *reader) (format, []Symbol) {
	var file macho.FileHeader
	r.decode(0, &file)
	var cmd macho.SymtabCmd
	at := uint64(machoHeaderSize)
	for i := uint32(0); cmd.Cmd != macho.LoadCmdSymtab && !r.failed; i++ {
		at += uint64(cmd.Len)
		r.decode(at, &cmd)
		r.failed = r.failed || i >= file.Ncmd || cmd.Len == 0
	}
	f := machoFormat{r.bytes(uint64(cmd.Stroff), uint64(cmd.Strsize)), uint64(cmd.Stroff), at}

	var symbols []Symbol
	for i := uint64(0); i < uint64(cmd.Nsyms) && !r.failed; i++ {
		var s macho.Nlist64
		entry := uint64(cmd.Symoff) + i*machoSymbolSize
		r.decode(entry, &s)
		if s.Type&(machoDebugging|machoExternal) == machoExternal {
			name := strings.TrimPrefix(r.name(f.strings, s.Name), "_")
			defined := s.Type&machoTypeMask != 0 || s.Value != 0 // a common symbol has a size
			symbols = append(symbols, Symbol{name, defined, s.Desc&machoWeak != 0, entry})
		}
	}
	return f, symbols
}

func (f machoFormat) rename(data []byte, symbols []Symbol) []byte {
	table := extend(f.strings, data, symbols, "_", 0)
	table = append(table, make([]byte, -len(table)&7)...)
	start := uint64(len(data))
	if f.start+uint64(len(f.strings)) == start {
		start = f.start // Apple's tools refuse a gap before the strings
	}
	var cmd macho.SymtabCmd
	le.PutUint32(data[f.command+uint64(unsafe.Offsetof(cmd.Stroff)):], uint32(start))
	le.PutUint32(data[f.command+uint64(unsafe.Offsetof(cmd.Strsize)):], uint32(len(table)))
	return append(data[:start], table...)
}
