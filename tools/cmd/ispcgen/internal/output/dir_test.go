package output_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/output"
)

func TestWindowsObjectsLieInAFolderAndReplaceThoseBesideIt(t *testing.T) {
	const windows, beside = output.Platform("windows/amd64"), "ispc_old_windows_amd64.syso"
	d, object := output.Dir(t.TempDir()), []byte(output.SymbolPrefix)
	require.NoError(t, os.WriteFile(d.Path(beside), object, 0o644))
	require.NoError(t, d.Write(windows, output.Files{windows.ObjectName("first.ispc", ""): object}))
	files := output.Files{windows.ObjectName("second.ispc", ""): object}
	require.NoError(t, d.Write(windows, files))

	assert.NoFileExists(t, d.Path(beside))
	assert.NoFileExists(t, d.Path("ispc_windows_amd64/ispc_first_windows_amd64.syso"))
	assert.FileExists(t, d.Path("ispc_windows_amd64/ispc_second_windows_amd64.syso"))
	assert.NoError(t, d.Compare(windows, files))
}
