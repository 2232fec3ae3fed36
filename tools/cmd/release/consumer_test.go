package main

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

// A route is the environment in which a consumer gets the repository's modules.
type route struct {
	name string
	env  []string
}

// routes returns the route by the repository's git URL, and the one by a folder of zips.
func routes(repo folder, base, zips string) []route {
	fileURL := func(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }
	others := fileURL(filepath.Join(repo.run("go", "env", "GOMODCACHE"), "cache", "download")) + "," + repo.run("go", "env", "GOPROXY")
	return []route{{"git", []string{
		"GOPROXY=" + others, "GOPRIVATE=" + base, "GONOPROXY=" + base, "GONOSUMDB=" + base,
		"GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=url." + fileURL(repo.dir) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + strings.TrimSuffix(base, ".git"),
		"GIT_CONFIG_KEY_1=protocol.allow", "GIT_CONFIG_VALUE_1=never", // git stays on this machine
		"GIT_CONFIG_KEY_2=protocol.file.allow", "GIT_CONFIG_VALUE_2=always",
	}}, {"zips", []string{
		"GOPROXY=" + fileURL(zips) + "," + others, "GONOPROXY=none", "GONOSUMDB=" + base,
	}}}
}

// newConsumer makes an empty module, with an empty module cache.
func newConsumer(t *testing.T, r route) folder {
	f := newFolder(t)
	f.env = append([]string{"GOWORK=off", "GOFLAGS=-modcacherw", "GOMODCACHE=" + t.TempDir(), "GOBIN=" + f.dir}, r.env...)
	f.run("go", "mod", "init", "consumer")
	return f
}
