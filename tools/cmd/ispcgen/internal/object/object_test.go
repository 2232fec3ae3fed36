package object_test

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/object"
)

// samples holds each test object, with the standard library's way to list its
// symbols.
var samples = map[string]func(t *testing.T, data []byte) []string{
	"aarch64-linux": func(t *testing.T, data []byte) (names []string) {
		f, err := elf.NewFile(bytes.NewReader(data))
		require.NoError(t, err)
		symbols, err := f.Symbols()
		require.NoError(t, err)
		for _, s := range symbols {
			names = append(names, s.Name)
		}
		require.NotNil(t, f.Section(".text"), "sections share the table of strings")
		return names
	},
	"arm64-macos11": func(t *testing.T, data []byte) (names []string) {
		f, err := macho.NewFile(bytes.NewReader(data))
		require.NoError(t, err)
		for _, s := range f.Symtab.Syms {
			names = append(names, strings.TrimPrefix(s.Name, "_"))
		}
		return names
	},
	"x86_64-windows": func(t *testing.T, data []byte) (names []string) {
		f, err := pe.NewFile(bytes.NewReader(data))
		require.NoError(t, err)
		for _, s := range f.Symbols {
			names = append(names, s.Name)
		}
		return names
	},
}

func load(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name + ".o")
	require.NoError(tb, err)
	return data
}

func TestIsolateRenamesWhatIsDefined(t *testing.T) {
	for name, list := range samples {
		t.Run(name, func(t *testing.T) {
			data := load(t, name)
			f, err := object.Parse(data)
			require.NoError(t, err)
			files, needs, err := object.Isolate("p", []object.Input{{"a.ispc", f}}, nil)
			require.NoError(t, err)
			assert.Equal(t, map[string]string{"ISPCLaunch": "a.ispc"}, needs)

			want := strings.NewReplacer("counter", "p_counter", "kernel_", "p_kernel_", "helper", "p0_helper").
				Replace(strings.Join(list(t, data), " "))
			assert.Equal(t, want, strings.Join(list(t, files[0]), " "))

			_, _, err = object.Isolate("p", []object.Input{{"a.ispc", f}, {"b.ispc", f}}, nil)
			assert.ErrorContains(t, err, "is also defined by a.ispc")
		})
	}
}

func TestWindowsObjectsKeepTheirInstancesAndFindTheStackProbe(t *testing.T) {
	f, err := object.Parse(load(t, "template"))
	require.NoError(t, err)
	files, _, err := object.Isolate("p", []object.Input{{"a.ispc", f}}, nil)
	require.NoError(t, err)
	assert.Subset(t, samples["x86_64-windows"](t, files[0]), []string{"p0_instance", "p0_.weak.instance.default.kernel", "p_kernel", "___chkstk_ms"})
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	for name := range samples {
		data := load(t, name)
		for n := range len(data) / 2 {
			_, err := object.Parse(data[:n])
			require.Error(t, err, "%s cut to %d bytes", name, n)
		}
	}
}

func FuzzRename(f *testing.F) {
	for name := range samples {
		f.Add(load(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before := bytes.Clone(data)
		file, err := object.Parse(data)
		if err != nil {
			return
		}
		renamed := file.Rename(func(s object.Symbol) string { return "p_" + s.Name })
		require.Equal(t, before, data)
		for _, s := range file.Symbols {
			require.Contains(t, string(renamed), "p_"+s.Name+"\x00")
		}
	})
}
