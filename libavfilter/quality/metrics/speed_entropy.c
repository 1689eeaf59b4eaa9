/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

#include <float.h>
#include <math.h>
#include <string.h>

#include "libavutil/error.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "portable.h"
#include "speed_entropy.h"

/** A covariance with a smaller eigenvalue counts as singular. */
#define LEAST_EIGENVALUE 1e-6
/** Independent sums or blocks at a time, for the vectoriser. */
#define BATCH 8

typedef double Matrix[SPEED_VECTOR][SPEED_VECTOR];

/** A plane's fine detail, cut to whole blocks. */
typedef struct Detail {
    double *values;
    int width, height;
} Detail;

/** A symmetric tridiagonal matrix. */
typedef struct Tridiagonal {
    double diagonal[SPEED_VECTOR];
    double squares[SPEED_VECTOR]; ///< of the element to the left of each; the first is 0
} Tridiagonal;

int ff_quality_speed_is_measurable(int width, int height)
{
    const int across = width / SPEED_SIDE * SPEED_SIDE - (SPEED_SIDE - 1);
    const int down   = height / SPEED_SIDE * SPEED_SIDE - (SPEED_SIDE - 1);

    return across > 0 && across * down > SPEED_VECTOR;
}

double ff_quality_speed_entropy(double variance)
{
    return SPEED_VECTOR * log2(2 * M_PI * M_E * variance);
}

static float blur(float before, float centre, float after)
{
    const float outer = 0.166378513f, inner = 0.667242944f;

    return (float)((float)(outer * before) + (float)(inner * centre)) + (float)(outer * after);
}

/** The plane minus its blurred self, in floats as in libvmaf. row has room for width + 2. */
static void take_detail(Detail *detail, const float *plane, int width, int height, float *row)
{
    for (int y = 0; y < detail->height; y++) {
        const float *above = plane + quality_mirror_skip_edge(y - 1, height) * width;
        const float *below = plane + quality_mirror_skip_edge(y + 1, height) * width;
        const float *own   = plane + y * width;

        for (int x = 0; x < width; x++)
            row[1 + x] = blur(above[x], own[x], below[x]);
        row[0]         = row[2];
        row[width + 1] = row[width - 1];
        for (int x = 0; x < detail->width; x++)
            detail->values[y * detail->width + x] =
                (float)(own[x] - blur(row[x], row[x + 1], row[x + 2]));
    }
}

static double dot(const double *a, const double *b, int count)
{
    double sums[BATCH] = { 0 }, total = 0;
    int i = 0;

    for (; i + BATCH <= count; i += BATCH)
        for (int k = 0; k < BATCH; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        total += a[i] * b[i];
    for (int k = 0; k < BATCH; k++)
        total += sums[k];
    return total;
}

/**
 * For each of the first columns x rows places in a patch, the mean over all patches of a * b.
 * Neighbouring places share all but the edges of their sums.
 */
static void patch_means(double means[SPEED_SIDE][SPEED_SIDE], const Detail *detail, const double *a,
                        const double *b, int b_stride, int columns, int rows)
{
    const int across = detail->width - (SPEED_SIDE - 1), down = detail->height - (SPEED_SIDE - 1);
    const double share = 1 / ((double)across * down);

    memset(means, 0, SPEED_VECTOR * sizeof(**means));
    for (int y = 0; y < down + rows - 1; y++, a += detail->width, b += b_stride) {
        double sum = dot(a, b, across);

        for (int x = 0; x < columns; x++) {
            if (x)
                sum += a[x - 1 + across] * b[x - 1 + across] - a[x - 1] * b[x - 1];
            for (int row = FFMAX(y - down + 1, 0); row <= FFMIN(y, rows - 1); row++)
                means[row][x] += sum * share;
        }
    }
}

/** Of all overlapping patches. The places that are the same step apart are done together. */
static void covariance(Matrix k, const Detail *detail, const double *ones)
{
    double means[SPEED_SIDE][SPEED_SIDE], products[SPEED_SIDE][SPEED_SIDE];

    patch_means(means, detail, detail->values, ones, 0, SPEED_SIDE, SPEED_SIDE);
    for (int dy = 0; dy < SPEED_SIDE; dy++) {
        for (int dx = dy ? 1 - SPEED_SIDE : 0; dx < SPEED_SIDE; dx++) {
            const int left = FFMAX(-dx, 0), columns = SPEED_SIDE - FFABS(dx),
                      rows      = SPEED_SIDE - dy;
            const double *first = detail->values + left;

            patch_means(products, detail, first, first + dy * detail->width + dx, detail->width,
                        columns, rows);
            for (int y = 0; y < rows; y++) {
                for (int x = left; x < left + columns; x++) {
                    const int i = y * SPEED_SIDE + x, j = i + dy * SPEED_SIDE + dx;

                    k[i][j] = k[j][i] = products[y][x - left] - means[y][x] * means[y + dy][x + dx];
                }
            }
        }
    }
}

/** Householder's reflection of the first n rows and columns that clears row n up to its last two. */
static void reflect(Matrix a, int n, double square)
{
    double *v = a[n], w[SPEED_VECTOR];
    double half_norm, excess;

    v[n - 1]  += copysign(sqrt(square), v[n - 1]);
    half_norm  = dot(v, v, n) / 2;
    for (int i = 0; i < n; i++)
        w[i] = dot(a[i], v, n) / half_norm;
    excess = dot(v, w, n) / (2 * half_norm);
    for (int i = 0; i < n; i++)
        w[i] -= excess * v[i];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] -= v[i] * w[j] + w[i] * v[j];
}

/** Has the eigenvalues of k, which then need not be found: only their products are wanted. */
static Tridiagonal tridiagonalize(Matrix k)
{
    Tridiagonal t;
    Matrix a;

    memcpy(a, k, sizeof(a));
    for (int n = SPEED_VECTOR - 1; n >= 0; n--) {
        t.diagonal[n] = a[n][n];
        t.squares[n]  = dot(a[n], a[n], n);
        if (n > 1 && t.squares[n] > DBL_MIN)
            reflect(a, n, t.squares[n]);
    }
    return t;
}

/** All eigenvalues exceed a bound just if the matrix less that bound has positive pivots. */
static int is_singular(const Tridiagonal *t)
{
    double pivot = 1;

    for (int i = 0; i < SPEED_VECTOR && pivot > 0; i++)
        pivot = t->diagonal[i] - LEAST_EIGENVALUE - t->squares[i] / pivot;
    return !(pivot > 0);
}

/** Cholesky's factor, in place in the lower triangle, with reciprocals on the diagonal. */
static void factorize(Matrix k)
{
    for (int i = 0; i < SPEED_VECTOR; i++) {
        for (int j = 0; j < i; j++)
            k[i][j] = (k[i][j] - dot(k[i], k[j], j)) * k[j][j];
        k[i][i] = 1 / sqrt(k[i][i] - dot(k[i], k[i], i));
    }
}

/** u' K^-1 u / 25 for each of a batch of vectors, which are overwritten. */
static void fit_scales(double scales[BATCH], double u[SPEED_VECTOR][BATCH], Matrix factor)
{
    memset(scales, 0, BATCH * sizeof(*scales));
    for (int i = 0; i < SPEED_VECTOR; i++) {
        double rest[BATCH];

        memcpy(rest, u[i], sizeof(rest));
        for (int j = 0; j < i; j++)
            for (int b = 0; b < BATCH; b++)
                rest[b] -= factor[i][j] * u[j][b];
        for (int b = 0; b < BATCH; b++) {
            u[i][b]    = rest[b] * factor[i][i];
            scales[b] += u[i][b] * u[i][b] * (1.0 / SPEED_VECTOR);
        }
    }
}

/** The product of scale * eigenvalue + noise is that of the pivots of scale * T + noise * I. */
static void find_entropies(SpeedBlock *blocks, int count, const double scales[BATCH],
                           const Tridiagonal *t, double noise)
{
    const double unit_entropy = ff_quality_speed_entropy(1);
    /* In two parts, so that neither can overflow. */
    double products[2][BATCH], pivots[BATCH];

    for (int b = 0; b < BATCH; b++)
        products[0][b] = products[1][b] = pivots[b] = 1;
    for (int i = 0; i < SPEED_VECTOR; i++) {
        for (int b = 0; b < BATCH; b++) {
            const double pivot =
                scales[b] * (t->diagonal[i] - scales[b] * t->squares[i] / pivots[b]) + noise;

            pivots[b]           = FFMAX(pivot, noise);
            products[i % 2][b] *= pivots[b];
        }
    }
    for (int b = 0; b < count; b++)
        blocks[b] =
            (SpeedBlock){ scales[b], unit_entropy + log2(products[0][b]) + log2(products[1][b]) };
}

static void describe_blocks(SpeedBlock *blocks, const Detail *detail, Matrix factor,
                            const Tridiagonal *t, double noise)
{
    const int across    = detail->width / SPEED_SIDE,
              nb_blocks = across * (detail->height / SPEED_SIDE);

    for (int first = 0; first < nb_blocks; first += BATCH) {
        double u[SPEED_VECTOR][BATCH], scales[BATCH];

        for (int b = 0; b < BATCH; b++) {
            const int block = FFMIN(first + b, nb_blocks - 1);
            const double *corner =
                detail->values + (block / across * detail->width + block % across) * SPEED_SIDE;

            for (int y = 0; y < SPEED_SIDE; y++)
                for (int x = 0; x < SPEED_SIDE; x++)
                    u[y * SPEED_SIDE + x][b] = corner[y * detail->width + x];
        }
        fit_scales(scales, u, factor);
        find_entropies(blocks + first, FFMIN(nb_blocks - first, BATCH), scales, t, noise);
    }
}

int ff_quality_speed_blocks(SpeedBlock *blocks, const float *plane, int width, int height,
                            double noise)
{
    Detail detail = { .width = width - width % SPEED_SIDE, .height = height - height % SPEED_SIDE };
    double *ones  = av_malloc_array(detail.width, (1 + detail.height) * sizeof(double));
    float *row    = av_malloc_array(width + 2, sizeof(*row));
    int ret       = AVERROR(ENOMEM);

    if (ones && row) {
        Tridiagonal t;
        Matrix k;

        for (int x = 0; x < detail.width; x++)
            ones[x] = 1;
        detail.values = ones + detail.width;
        take_detail(&detail, plane, width, height, row);
        covariance(k, &detail, ones);
        t   = tridiagonalize(k);
        ret = !is_singular(&t);
        if (ret) {
            factorize(k);
            describe_blocks(blocks, &detail, k, &t, noise);
        }
    }
    av_free(ones);
    av_free(row);
    return ret;
}
