package main

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/weft.git/taskpool"
)

const descriptor = `<?xml version="1.0" encoding="UTF-8"?>
<Image xmlns="http://schemas.microsoft.com/deepzoom/2008" TileSize="%d" Overlap="0" Format="png">
  <Size Width="%d" Height="%d"/>
</Image>
`

// A writer saves the tiles of a cache in the order in which a viewer zooms in.
type writer struct {
	*cache
	progress       io.Writer
	written, total int
}

func (k key) path(files string) string {
	return filepath.Join(files, strconv.Itoa(k.level), fmt.Sprintf("%d_%d.png", k.col, k.row))
}

// publish writes the pyramid in a temporary folder, and moves it into out when it
// is whole. It returns the path of the largest tile that shows all of the picture.
func (w *writer) publish(ctx context.Context, out string) (picture string, err error) {
	files, dzi := filepath.Join(out, w.name+"_files"), filepath.Join(out, w.name+".dzi")
	const inTheWay = "%s is in the way, and is no earlier pyramid; move it or choose another -out"
	if info, err := os.Lstat(dzi); err == nil && info.IsDir() {
		return "", fmt.Errorf(inTheWay, dzi)
	} else if err != nil && exists(files) {
		return "", fmt.Errorf(inTheWay, files)
	}
	out = filepath.Clean(out)
	made := missingFolders(out)
	defer func() {
		for i := 0; i < len(made) && err != nil; i++ {
			_ = os.Remove(made[i]) // which fails if another program has put something there
		}
	}()
	if err := os.MkdirAll(out, 0o777); err != nil {
		return "", err
	}
	tmp, err := os.MkdirTemp(out, ".pyramid-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(tmp)

	newFiles, newDZI := filepath.Join(tmp, "files"), filepath.Join(tmp, "dzi")
	w.total, w.onCompute = w.tiles(key{}), w.showProgress
	err = w.write(ctx, newFiles, []key{{}})
	fmt.Fprint(w.progress, "\r\x1b[K")
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(newDZI, fmt.Appendf(nil, descriptor, tileSize, w.size.X, w.size.Y), 0o666); err != nil {
		return "", err
	}
	moves := []move{{newFiles, files}, {newDZI, dzi}}
	if exists(files) {
		moves = slices.Insert(moves, 0, move{files, filepath.Join(tmp, "replaced")})
	}
	return key{level: min(w.top(), 8)}.path(files), moveAll(moves)
}

// missingFolders returns dir and its ancestors that do not exist, innermost first.
func missingFolders(dir string) (missing []string) {
	for ; !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}

type move struct{ from, to string }

// moveAll makes all the moves or, by undoing the earlier ones, none.
func moveAll(moves []move) error {
	for i, m := range moves {
		if err := os.Rename(m.from, m.to); err != nil {
			for _, done := range slices.Backward(moves[:i]) {
				err = errors.Join(err, os.Rename(done.to, done.from))
			}
			return err
		}
	}
	return nil
}

// showProgress also counts the tiles computed, as the first one needs all the others.
func (w *writer) showProgress() {
	fmt.Fprintf(w.progress, "\r%d of %d tiles written, %d computed", w.written, w.total, w.computed)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// write saves some sibling tiles in parallel, and then all the tiles below them.
func (w *writer) write(ctx context.Context, files string, keys []key) (err error) {
	w.showProgress()
	tiles := make([]tile, len(keys))
	for i, k := range keys {
		if tiles[i], err = w.get(ctx, k); err != nil {
			return err
		}
	}
	err = taskpool.ForContext(ctx, nil, len(keys), func(_ context.Context, _ *taskpool.Worker, i int) error {
		return save(keys[i].path(files), tiles[i])
	})
	for i, k := range keys {
		w.release(tiles[i])
		w.forget(k)
		w.written++
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		err = w.write(ctx, files, w.children(keys[i]))
	}
	return err
}

func save(path string, t tile) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return errors.Join(encoder.Encode(f, t.image), f.Close())
}
