// Package pprof writes a flat heap profile. Encoding its few fields here keeps
// a protocol buffer library out of every program that links a heap.
package pprof

import (
	"compress/gzip"
	"encoding/binary"
	"io"
)

// A Row is one line of a profile.
type Row struct {
	Name           string
	Objects, Bytes int
}

// The fields of the Profile message.
const (
	sampleTypeField = 1
	sampleField     = 2
	locationField   = 4
	functionField   = 5
	stringField     = 6
)

// A message is an encoded protocol buffer.
type message []byte

func (m message) number(field, v int) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), uint64(v))
}

func (m message) nested(field int, body message) message {
	return append(binary.AppendUvarint(append(m, byte(field<<3|2)), uint64(len(body))), body...)
}

// Write shows each row that has objects as a function that holds them.
func Write(w io.Writer, rows []Row) error {
	var profile, empty message
	strings := 0
	intern := func(s string) int {
		profile = profile.nested(stringField, message(s))
		strings++
		return strings - 1
	}
	intern("")
	for _, t := range [][2]string{{"inuse_objects", "count"}, {"inuse_space", "bytes"}} {
		valueType := empty.number(1, intern(t[0])).number(2, intern(t[1]))
		profile = profile.nested(sampleTypeField, valueType)
	}
	for i, row := range rows {
		if row.Objects == 0 {
			continue
		}
		id, name := i+1, intern(row.Name)
		profile = profile.
			nested(functionField, empty.number(1, id).number(2, name)).
			nested(locationField, empty.number(1, id).nested(4, empty.number(1, id))).
			nested(sampleField, empty.number(1, id).number(2, row.Objects).number(2, row.Bytes))
	}
	zipped := gzip.NewWriter(w)
	if _, err := zipped.Write(profile); err != nil {
		return err
	}
	return zipped.Close()
}
