package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/png"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/cmd/pyramid/internal/kernels"
	"example.com/weft.git/integration/internal/sizeflag"
	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// contents maps each file under dir to its checksum.
func contents(t *testing.T, dir string) map[string]uint32 {
	files := map[string]uint32{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = crc32.ChecksumIEEE(data)
		}
		return err
	}))
	return files
}

func noise(w, h int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix) // never fails
	return img
}

func encode(t *testing.T, img image.Image) []byte {
	var b bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&b, img))
	return b.Bytes()
}

func fileWith(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o666))
	return path
}

func readTile(t *testing.T, files string, k key) *image.NRGBA {
	data, err := os.ReadFile(k.path(files))
	require.NoError(t, err)
	img, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	return crop(img, img.Bounds())
}

func crop(img image.Image, area image.Rectangle) *image.NRGBA {
	part := image.NewNRGBA(area.Sub(area.Min))
	for y := range area.Dy() {
		for x := range area.Dx() {
			part.Set(x, y, img.At(area.Min.X+x, area.Min.Y+y))
		}
	}
	return part
}

func TestTilesAreTheSameForAnyKernelsTaskSystemAndLimit(t *testing.T) {
	if !kernels.Target().Available() {
		t.Skip("this platform has no ISPC objects")
	}
	photo, err := openImage(fileWith(t, "noise.png", encode(t, noise(2601, 259))))
	require.NoError(t, err)
	sources := []func(kernels.Set) source{
		func(set kernels.Set) source { return mandelbrot(1031, set) },
		func(kernels.Set) source { return photo },
	}
	for _, open := range sources {
		var want map[string]uint32
		for i := range 8 {
			ispc, serial, tight := i&1 != 0, i&2 != 0, i&4 != 0
			if testing.Short() && i != 0 && i != 5 {
				continue
			}
			options := gccore.Options{Tasks: taskpool.Default(), Limit: 1 << 30}
			if serial {
				options.Tasks = taskapi.Serial{}
			}
			set := kernels.Go(options.Tasks)
			if ispc {
				set = kernels.ISPC()
			}
			src, out := open(set), t.TempDir()
			if tight {
				options.Limit = src.workingSet()
			}
			c, err := newCache(src, set, options)
			require.NoError(t, err)
			w := &writer{cache: c, progress: io.Discard}
			ispcbridge.With(options.Tasks, func() { _, err = w.publish(t.Context(), out) })
			require.NoError(t, err)
			assert.Equal(t, tight, c.cleared() > 0 && c.computed > w.written, "only a tight limit clears tiles")
			c.close()

			if want == nil {
				want = contents(t, out)
				require.Len(t, want, w.total+1)
			}
			assert.Equal(t, want, contents(t, out), "%s: ispc %v, serial %v, tight %v", src.name, ispc, serial, tight)
		}
	}
}

func TestAnImageBecomesADeepZoomPyramid(t *testing.T) {
	img, out := noise(515, 257), filepath.Join(t.TempDir(), "new folder")
	// Red, and a blue too faint to tint it much.
	for i, c := range []color.NRGBA{{255, 0, 0, 255}, {255, 0, 0, 255}, {0, 0, 255, 10}, {9, 9, 9, 0}} {
		img.SetNRGBA(256+i%2, i/2, c)
	}
	require.NoError(t, run(io.Discard, fileWith(t, "my <photo>.v2.PNG", encode(t, img)), out, 8<<20))

	dzi, err := os.ReadFile(filepath.Join(out, "my <photo>.v2.dzi"))
	require.NoError(t, err)
	assert.Contains(t, string(dzi), `TileSize="256" Overlap="0" Format="png"`)
	assert.Contains(t, string(dzi), `<Size Width="515" Height="257"/>`)
	assert.Len(t, contents(t, out), 1+6+2+9)

	files := filepath.Join(out, "my <photo>.v2_files")
	assert.Equal(t, crop(img, image.Rect(256, 0, 512, 256)), readTile(t, files, key{10, 1, 0}))
	assert.Equal(t, image.Pt(3, 1), readTile(t, files, key{10, 2, 1}).Rect.Size())
	assert.Equal(t, color.NRGBA{250, 0, 5, 130}, readTile(t, files, key{9, 0, 0}).At(128, 0))
	assert.Equal(t, img.At(514, 256), readTile(t, files, key{9, 1, 0}).At(1, 128))
	assert.Equal(t, image.Pt(1, 1), readTile(t, files, key{}).Rect.Size())
}

func TestEveryKindOfPNGKeepsItsColours(t *testing.T) {
	area := image.Rect(0, 0, 259, 3)
	for _, img := range []draw.Image{
		image.NewPaletted(area, palette.Plan9), image.NewGray(area), image.NewGray16(area), image.NewNRGBA64(area),
	} {
		draw.Draw(img, area, noise(259, 3), image.Point{}, draw.Src)
		out := t.TempDir()
		require.NoError(t, run(io.Discard, fileWith(t, "a.png", encode(t, img)), out, 8<<20))
		tile := readTile(t, filepath.Join(out, "a_files"), key{9, 1, 0})
		assert.InDeltaSlice(t, crop(img, image.Rect(256, 0, 259, 3)).Pix, tile.Pix, 1, "%T", img) // 16 bits may round either way
	}
}

func TestAnImageCanComeThroughAPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs /dev/fd")
	}
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	data := encode(t, noise(300, 200))
	go func() {
		_, _ = w.Write(data) // a failure shows as a truncated image
		w.Close()
	}()
	src, err := openImage(fmt.Sprint("/dev/fd/", r.Fd()))
	require.NoError(t, err)
	assert.Equal(t, image.Pt(300, 200), src.size)
}

func TestTheDefaultRunCollectsAndClears(t *testing.T) {
	if testing.Short() {
		t.Skip("draws 16 million pixels")
	}
	var report bytes.Buffer
	out := t.TempDir()
	require.NoError(t, run(&report, "", out, defaultLimit))
	assert.Regexp(t, `(?s)349 in 13 levels.*collections [1-9].*references  [1-9]`, report.String())
	assert.Contains(t, report.String(), filepath.Join(out, "mandelbrot_files", "8", "0_0.png"))
	picture := readTile(t, filepath.Join(out, "mandelbrot_files"), key{level: 8})
	assert.Equal(t, color.NRGBA{A: 255}, picture.At(180, 128), "inside the set")
	assert.NotEqual(t, color.NRGBA{A: 255}, picture.At(240, 128), "outside it")
}

func TestAFailureSaysWhyAndKeepsTheEarlierPyramid(t *testing.T) {
	good := encode(t, noise(600, 600))
	huge := claimingPNG(good, 1_000_000)
	out := t.TempDir()
	require.NoError(t, run(io.Discard, fileWith(t, "a.png", encode(t, noise(1, 1))), out, 8<<20))
	before := contents(t, out)

	for _, c := range []struct {
		path  string
		limit sizeflag.Size
		want  string
	}{
		{filepath.Join(out, "a.png"), 8 << 20, "a.png"},
		{fileWith(t, "a.png", nil), 8 << 20, "not a readable PNG or JPEG"},
		{fileWith(t, "a.png", good[:len(good)/2]), 8 << 20, "truncated"},
		{fileWith(t, "a.png", huge), 8 << 20, "1000000 × 1000000 pixels"},
		{fileWith(t, "a.png", good), 0, "too small"},
		{fileWith(t, "a.png", good), 1 << 20, "-heap 1.0 MiB is too small"},
	} {
		err := run(io.Discard, c.path, out, c.limit)
		require.ErrorContains(t, err, c.want)
		assert.NotContains(t, err.Error(), "\n")
		assert.Equal(t, before, contents(t, out))
	}

	require.NoError(t, run(io.Discard, fileWith(t, "a.png", good), out, 8<<20))
	assert.Len(t, contents(t, out), 1+9+4+9, "a second run replaces the first")
	require.NoError(t, os.Remove(filepath.Join(out, "a.dzi")))
	assert.ErrorContains(t, run(io.Discard, fileWith(t, "a.png", good), out, 8<<20), "a_files is in the way")
	require.NoError(t, os.Mkdir(filepath.Join(out, "b.dzi"), 0o777))
	assert.ErrorContains(t, run(io.Discard, fileWith(t, "b.png", good), out, 8<<20), "b.dzi is in the way")
	assert.NoDirExists(t, filepath.Join(out, "b_files"))
}

func TestAFailureLeavesNoFolder(t *testing.T) {
	good, tooLong := encode(t, noise(600, 600)), strings.Repeat("a", 250)
	for name, c := range map[string]struct {
		image, out string
		limit      sizeflag.Size
	}{
		"the heap is too small":           {"a.png", "new/deeper", 1 << 20},
		"a folder cannot be made":         {"a.png", "new/" + tooLong + tooLong, 8 << 20},
		"the tiles cannot get their name": {tooLong + ".png", "new/../other/deeper", 8 << 20},
	} {
		parent := t.TempDir()
		assert.Error(t, run(io.Discard, fileWith(t, c.image, good), parent+"/"+c.out, c.limit), name)
		left, err := os.ReadDir(parent)
		require.NoError(t, err)
		assert.Empty(t, left, name)
	}
}

func TestAMoveThatFailsUndoesTheEarlierOnes(t *testing.T) {
	old := fileWith(t, "old", nil)
	assert.ErrorIs(t, moveAll([]move{{old, old + " aside"}, {old + " missing", old}}), fs.ErrNotExist)
	assert.FileExists(t, old)
}

type cancelOnWrite context.CancelFunc

func (c cancelOnWrite) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte("\r3 of")) {
		c()
	}
	return len(p), nil
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	set, out := kernels.Go(taskapi.Serial{}), t.TempDir()
	c, err := newCache(mandelbrot(64, set), set, gccore.Options{})
	require.NoError(t, err)
	defer c.close()
	ctx, cancel := context.WithCancel(t.Context())
	_, err = (&writer{cache: c, progress: cancelOnWrite(cancel)}).publish(ctx, out)
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, contents(t, out))
}

func TestAClosedTerminalCountsAsAnInterrupt(t *testing.T) {
	if runtime.GOOS == "windows" || signal.Ignored(syscall.SIGHUP) {
		t.Skip("needs SIGHUP")
	}
	ctx, stop := untilSignal()
	defer stop()
	self, err := os.FindProcess(os.Getpid())
	require.NoError(t, err)
	require.NoError(t, self.Signal(syscall.SIGHUP))
	<-ctx.Done()
	assert.ErrorContains(t, context.Cause(ctx), "hangup")
}

func TestProgressMovesBeforeTheFirstTileIsWritten(t *testing.T) {
	set := kernels.Go(taskapi.Serial{})
	c, err := newCache(mandelbrot(4, set), set, gccore.Options{})
	require.NoError(t, err)
	defer c.close()
	var progress bytes.Buffer
	_, err = (&writer{cache: c, progress: &progress}).publish(t.Context(), t.TempDir())
	require.NoError(t, err)
	assert.Contains(t, progress.String(), "\r0 of 3 tiles written, 2 computed")
}
