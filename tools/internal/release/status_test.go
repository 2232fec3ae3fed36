package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNextVersion(t *testing.T) {
	some := []string{"a change"}
	for want, s := range map[string]status{
		"v0.1.0":  {},
		"v0.3.10": {released: "v0.3.9"},
		"v0.4.0":  {released: "v0.3.9", added: some},
		"v0.5.0":  {released: "v0.4.2", breaking: some},
		"v1.3.0":  {released: "v1.2.3", added: some},
		"v2.0.0":  {released: "v1.2.3", breaking: some, added: some},
		"v1.0.0":  {released: "v0.3.9", newest: "v1.0.0-rc.1"},
		"v3.0.0":  {mod: &mod{path: "example.com/m/v3"}},
	} {
		if s.mod == nil {
			s.mod = &mod{path: "example.com/m"}
		}
		assert.Equal(t, want, s.next())
	}
}
