package compiler

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCleanKeepsOnlyTheDotsThatFollowALink(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "real", "inc"), 0o777))
	require.NoError(t, os.Symlink("real/inc", filepath.Join(dir, "link")))
	require.NoError(t, os.Symlink("inc", filepath.Join(dir, "real", "second")))
	for name, want := range map[string]string{
		"./real/inc/../x":       "real/x",
		"missing/../x":          "x",
		"../x/":                 "../x",
		"link/":                 "link",
		"./link/.././/x":        "link/../x",
		"link/../":              "link/..",
		"link/../../x":          "link/../../x",
		"link/../inc/../x":      "link/../x",
		"link/sub/../../x":      "link/../x",
		"real/../link/../x":     "link/../x",
		"link/../second/../x":   "link/../second/../x",
		dir + "/./link/../x/./": dir + "/link/../x",
	} {
		assert.Equal(t, filepath.FromSlash(want), Clean(dir, name), name)
	}
}

func TestIncludeFoldersComeInEverySpelling(t *testing.T) {
	flags := []string{"-O2", "-I", "a", "-Ib", "-DI", "-I", "c" + string(filepath.ListSeparator) + "d"}
	assert.Equal(t, []string{"a", "b", "c", "d"}, includeFolders(flags))
}
