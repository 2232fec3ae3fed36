package release

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestCutChangelog(t *testing.T) {
	const (
		top   = "# Changelog\n\n## Unreleased\n\n"
		cut   = top + "## v0.2.0 - 2030-04-05\n\n"
		older = "## v0.1.0 - 2029-01-01\n\n- First.\n"
		notes = "### Added\n\n- Faster.\n"
	)
	for name, c := range map[string]struct{ text, want string }{
		"first release":       {top + notes, cut + notes},
		"later release":       {top + notes + "\n" + older, cut + notes + "\n" + older},
		"saved on Windows":    {"\ufeff" + strings.ReplaceAll(top+notes, "\n", "\r\n"), cut + notes},
		"heading in brackets": {"# Changelog\n## [unreleased] \n" + notes, cut + notes},
		"no notes":            {top + older, cut + "- One\n- Two\n\n" + older},
		"no heading":          {"# Changelog\n\n" + older, cut + "- One\n- Two\n\n" + older},
	} {
		got := cutChangelog(c.text, "v0.2.0", time.Date(2030, 4, 5, 0, 0, 0, 0, time.UTC), []string{"One", "Two"})
		assert.Equal(t, c.want, got, name)
	}
}
