package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

// FuzzRead checks that any bytes give data or an error with a line; that the same
// holds for compiling them; and that what write makes of the data reads back equal.
func FuzzRead(f *testing.F) {
	files, err := filepath.Glob("testdata/checks/*.scm")
	require.NoError(f, err)
	for _, name := range files {
		text, err := os.ReadFile(name)
		require.NoError(f, err)
		for paragraph := range bytes.SplitSeq(text, []byte("\n\n")) {
			f.Add(paragraph)
		}
	}
	for _, text := range []string{
		`(a . (b . "c\x41;\n")) #(1e400 -.5 +nan.0) |a\|b| || |.| '#\( #\x0 #;1 ,@a`,
		"\ufeffa\r\n", "\xff\xfea\x00", `#\`, `"\`, "(a .", "#", "\"\u00a0\\a\"",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		heap, err := gccore.New(gccore.Options{})
		require.NoError(t, err)
		defer heap.Close()
		var written strings.Builder
		vm, err := newMachine(heap, &written)
		require.NoError(t, err)
		defer vm.m.Close()
		vm.boot(bySlots)

		cause := catch(func() {
			forms := read("input", text)
			for _, s := range forms {
				written.Reset()
				first := vm.keep(vm.datum(s))
				write := read("write", []byte("(write 'datum)"))
				write[0].items[1].items[1] = s
				vm.execute(vm.compile(map[string]*variable{}, write))

				var again []*syntax
				require.Nil(t, catch(func() { again = read("written", []byte(written.String())) }), written.String())
				require.Len(t, again, 1, written.String())
				second := vm.datum(again[0])
				require.True(t, vm.equal(vm.globals[first], second), written.String())
			}
			vm.compile(map[string]*variable{}, forms)
		})
		if cause != nil {
			require.IsType(t, halt{}, cause)
			require.Regexp(t, `^input:[1-9]\d*: `, cause.(halt).Error())
		}
	})
}
