package source_test

import (
	"path"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// files pairs names with texts.
func files(pairs ...string) map[string][]byte {
	texts := map[string][]byte{}
	for i := 0; i < len(pairs); i += 2 {
		texts[pairs[i]] = []byte(pairs[i+1])
	}
	return texts
}

func TestCompiledLeavesOutOrigins(t *testing.T) {
	for name, c := range map[string]struct {
		texts map[string][]byte
		want  []string
	}{
		"no markers":        {files("k", "#include HEADER", "h", ""), []string{"h", "k"}},
		"a marker":          {files("k", `# 1 "old" 2`, "old", `#include HEADER`), []string{"k"}},
		"a messy directive": {files("k", "\ufeff# /* a\r\nb */ line 1 \\\r\n \"./old\"\r\n", "old", ""), []string{"k"}},
		"a comment":         {files("k", "/*\n#line 1 \"h\"\n*/\n#include HEADER", "h", ""), []string{"h", "k"}},
		"the source itself": {files("k", `#line 1 "k"`), []string{"k"}},
		"a missing origin":  {files("k", "#line 1 \"gone\"\n#include HEADER", "h", ""), []string{"h", "k"}},
		"a namesake":        {files("k", `#include "h"`, "gen/h", `#line 1 "a/h"`, "a/h", ""), []string{"gen/h", "k"}},
		"part of a name":    {files("k", "#line 1 \"oldh\"\n#if 0\n#include \"h\"\n#endif", "oldh", ""), []string{"k"}},
		"named by itself":   {files("k", `#include "h"`, "a/h", "", "b/h", `#line 1 "b/h"`), []string{"a/h", "b/h", "k"}},
		"a macro's choice":  {files("k", "#line 1 \"h\"\n#include HEADER", "h", ""), []string{"k", "h?"}},
		"a namesake included twice": {
			files("k", "#include \"h\"\n#include \"b/g\"", "b/g", `#include "h"`, "gen/h", `#line 1 "a/h"`, "a/h", ""),
			[]string{"b/g", "gen/h", "k"},
		},
		"generated siblings": {
			files("k", `#include "b/g"`, "b/g", "#line 1 \"a/g\"\n#include \"h\"", "b/h", `#line 1 "a/h"`, "a/g", `#include "h"`, "a/h", ""),
			[]string{"b/g", "b/h", "k"},
		},
		"a later folder": {files("k", "#include <h>", "gen/h", `#line 1 "inc/h"`, "inc/h", ""), []string{"gen/h", "k"}},
		"the next folder": {
			files("k", "#include <h>", "gen/h", "#include_next <h>\n#line 1 \"inc/h\"", "inc/h", ""),
			[]string{"gen/h", "inc/h", "k"},
		},
		"brackets": {files("k", "#include <h>", "gen/h", `#line 1 "h"`, "h", ""), []string{"gen/h", "k"}},
		"a namesake with its own line": {
			files("k", "#include \"a/h\"\n#line 1 \"h\"\n#include \"h\"", "a/h", "", "h", ""),
			[]string{"a/h", "h", "k"},
		},
		"a namesake that the origin includes": {
			files("k", "#line 1 \"inc/h\"\n#include <h>", "inc/h", `#include "a/h"`, "inc/a/h", ""),
			[]string{"inc/a/h", "inc/h", "k"},
		},
		"one spelling in two folders": {
			files("k", "#include \"h\"\n#include \"a/g\"", "h", `#line 1 "a/h"`, "a/g", `#include "h"`, "a/h", ""),
			[]string{"a/g", "a/h", "h", "k"},
		},
		"included as well": {
			files("k", "#include <a>", "inc/a", "#line 1 \"inc/a\"\n#include \"../b/c\"", "b/c", `#line 1 "b/c"`),
			[]string{"b/c", "inc/a", "k"},
		},
	} {
		find := func(name string) []string {
			if name = path.Clean(name); c.texts[name] != nil {
				return []string{name}
			}
			return nil
		}
		listing := source.Listing{Texts: c.texts, Includes: []string{"gen", "inc"}, Find: find}
		found, doubtful := listing.Compiled("./k")
		for _, name := range doubtful {
			found = append(found, name+"?")
		}
		assert.Equal(t, c.want, found, name)
	}
}
