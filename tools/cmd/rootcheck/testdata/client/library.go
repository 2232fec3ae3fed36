package client

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

func Readers(m M, a Ref) {
	r, b, copied := bytes.NewReader(a.Bytes()), bytes.NewBuffer(a.Bytes()), bytes.NewReader(bytes.Clone(a.Bytes()))
	var text bytes.Buffer
	text.Write(a.Bytes())
	r.ReadByte()
	m.Alloc()
	r.ReadByte() // want `r is used`
	b.ReadByte() // want `b is used`
	copied.ReadByte()
	text.ReadByte()
}

func ReaderReused(m M, a Ref) {
	r := bytes.NewReader(a.Bytes())
	m.Alloc()
	r.Reset(nil)
	r.ReadByte()
}

func Pieces(m M, a, b, c func() Ref) {
	for range bytes.Lines(a().Bytes()) { // want `is still needed`
		m.Alloc()
	}
	for range slices.Chunk(b().Bytes(), 4) { // want `is still needed`
		m.Alloc()
	}
	for range strings.Lines(string(c().Bytes())) {
		m.Alloc()
	}
}

func Appended(m M, a Ref) {
	p, q := binary.BigEndian.AppendUint16(a.Bytes()[:0], 1), strconv.AppendInt(a.Bytes()[:0], 1, 10)
	copied := binary.BigEndian.AppendUint16(nil, uint16(a.Bytes()[0]))
	s := strings.TrimSpace(unsafe.String(&p[0], 2))
	m.Alloc()
	p[0]++   // want `p is used`
	q[0]++   // want `q is used`
	_ = s[0] // want `s is used`
	copied[0]++
}
