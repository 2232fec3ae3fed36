package release

import (
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// The parts of a version.
const (
	major = iota
	minor
	patch
)

// bump raises one part of a version, and zeroes those after it.
func bump(version string, part int) string {
	parts := strings.Split(version[1:], ".")
	n, _ := strconv.Atoi(parts[part])
	parts[part] = strconv.Itoa(n + 1)
	return semver.Canonical("v" + strings.Join(parts[:part+1], "."))
}

// nextBreaking returns the lowest version that may break users of the given one.
func nextBreaking(version string) string {
	if semver.Major(version) == "v0" {
		return bump(version, minor)
	}
	return bump(version, major)
}

func withoutPrerelease(version string) string {
	return strings.TrimSuffix(version, semver.Prerelease(version))
}
