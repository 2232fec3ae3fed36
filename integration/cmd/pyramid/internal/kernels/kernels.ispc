// A pixel has red in its lowest byte, then green, blue and unassociated alpha.
// Each launch has a task for each row.

task void mandelbrot_row(uniform uint32 out[], uniform int w, uniform int left, uniform int top,
                         uniform float step, const uniform uint32 palette[]) {
    uniform float ci = (top + (uniform int)taskIndex) * step - 1.5f;
    foreach (x = 0 ... w) {
        float cr = (left + x) * step - 2.25f, zr = 0, zi = 0;
        int n = 0;
        for (; n < 255 && zr * zr + zi * zi <= 4; n++) {
            float real = zr * zr - zi * zi + cr;
            zi = 2 * zr * zi + ci;
            zr = real;
        }
        out[taskIndex * w + x] = palette[n];
    }
}

// Mandelbrot draws the w × h pixels at (left, top) of a picture of the Mandelbrot
// set in which a pixel is step wide. The palette has a colour for each escape time.
//ispcgen:len out w*h
//ispcgen:len palette 256
export void mandelbrot(uniform uint32 out[], uniform int w, uniform int h, uniform int left, uniform int top,
                       uniform float step, const uniform uint32 palette[]) {
    launch[h] mandelbrot_row(out, w, left, top, step, palette);
}

task void halve_row(uniform uint32 out[], uniform int stride, const uniform uint32 src[], uniform int w, uniform int h) {
    uniform int y = taskIndex;
    foreach (x = 0 ... (w + 1) / 2) {
        int sum[3] = {0, 0, 0}, alpha = 0;
        for (uniform int i = 0; i < 4; i++) {
            uint32 pixel = src[min(2 * y + i / 2, h - 1) * w + min(2 * x + i % 2, w - 1)];
            alpha += pixel >> 24;
            for (uniform int c = 0; c < 3; c++)
                sum[c] += (pixel >> 8 * c & 255) * (pixel >> 24);
        }
        uint32 pixel = (uint32)(alpha + 2) / 4 << 24;
        for (uniform int c = 0; c < 3; c++)
            pixel |= (int)((float)sum[c] / max(alpha, 1) + 0.5f) << 8 * c;
        out[y * stride + x] = pixel;
    }
}

// Halve averages each 2 × 2 pixels of a w × h picture, weighted by alpha, into rows
// that are stride apart. An odd last row or column counts twice.
//ispcgen:len out (h-1)/2*stride + (w+1)/2
//ispcgen:len src w*h
export void halve(uniform uint32 out[], uniform int stride, const uniform uint32 src[], uniform int w, uniform int h) {
    launch[(h + 1) / 2] halve_row(out, stride, src, w, h);
}
