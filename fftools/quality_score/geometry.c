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

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/mem.h"

#include "geometry.h"
#include "geometry_layout.h"
#include "geometry_search.h"

/** Unrelated pictures, and hopeless encodes, have a greater error. */
#define MAX_ERROR 0.25
/** The lead in cost that makes a layout certain: it is 400 times as likely as the next. */
#define CERTAIN 6
/** The cost of a frame for the logarithm of its error: half as much again rules it out. */
#define COST_OF_ERROR 15
/** The error that rounding alone may cause. */
#define MIN_ERROR 2e-5
/** An explicit scaler makes the quality filter accept this difference in shape or size. */
#define SCALER_ACCEPTS 1.05

/** By Layout.orientation. */
static const struct {
    const char *filter, *description;
} orientations[] = {
    { "", "" },
    { "hflip", "mirrored the encode" },
    { "vflip", "flipped the encode" },
    { "hflip,vflip", "turned the encode by 180 degrees" },
    { "transpose=cclock_flip", "turned the encode and mirrored" },
    { "transpose=clock", "turned the encode clockwise" },
    { "transpose=cclock", "turned the encode counterclockwise" },
    { "transpose=clock_flip", "turned the encode and mirrored" },
};

/** Explains a fit, with the cost of supposing that its frame is the encode's. */
static Explanation explain(const Fit *fit, double least_error, const Luma *encode,
                           const Luma *source)
{
    Explanation e     = layout_explain(fit, encode, source);
    const double cost = COST_OF_ERROR * log((fit->error + MIN_ERROR) / (least_error + MIN_ERROR));

    e.cost += cost < CERTAIN ? cost : INFINITY;
    return e;
}

/**
 * Takes the likeliest layout if it is far ahead of all others, also those of other frames. In a
 * pan, for example, the next frame matches too, a few pixels further on.
 */
static int choose(const Fit *fits, int nb_fits, const Luma *encode, const Luma *sources,
                  int nb_sources, int from_start, Layout *layout)
{
    Explanation best = { .cost = INFINITY };
    int inner_frame  = nb_sources < 3;

    for (int i = 0; i < nb_fits; i++) {
        const Explanation e = explain(&fits[i], fits[0].error, encode, sources);

        if (e.cost < best.cost)
            best = e;
    }
    if (fits[0].error > MAX_ERROR || best.lead < CERTAIN)
        return 0;
    *layout = best.layout;

    for (int i = 0; i < nb_fits; i++) {
        const Explanation e = explain(&fits[i], fits[0].error, encode, sources);

        if (e.cost >= best.cost + CERTAIN)
            continue;
        if (memcmp(&e.layout, layout, sizeof(*layout)))
            return 0;
        inner_frame |= (fits[i].frame > 0 || from_start) && fits[i].frame < nb_sources - 1;
    }
    /* If only the first or the last frame matches, the true one may lie beyond it. */
    return inner_frame;
}

#define ADD_FILTER(chain, ...)                                                                     \
    (av_strlcat(chain, *(chain) ? "," : "", sizeof(chain)),                                        \
     av_strlcatf(chain, sizeof(chain), __VA_ARGS__))
#define ADD_CLAUSE(text, ...)                                                                      \
    (av_strlcat(text, *(text) ? "; " : "", sizeof(text)),                                          \
     av_strlcatf(text, sizeof(text), __VA_ARGS__))

static void add_crop(Geometry *g, const Layout *layout, enum Side side, int width, int height)
{
    const Span x = layout->spans[0][side], y = layout->spans[1][side];
    char crop[80];

    if (span_length(x) == width && span_length(y) == height)
        return;
    snprintf(crop, sizeof(crop), "crop=%d:%d:%d:%d%s", span_length(x), span_length(y), x.start,
             y.start, (x.start | x.end | y.start | y.end) & 1 ? ":exact=1" : "");
    if (side == ENCODE) {
        ADD_FILTER(g->encode_filter, "%s", crop);
        ADD_CLAUSE(g->description, "cut the encode's padding or bars off (%s)", crop);
    } else {
        ADD_FILTER(g->source_filter, "%s", crop);
        ADD_CLAUSE(g->description, "cut the source to the part that the encode shows (%s)", crop);
    }
}

static void add_scaling(Geometry *g, const Layout *layout, double encode_sar, double source_sar,
                        const char *scaler)
{
    const int width       = span_length(layout->spans[0][SOURCE]),
              height      = span_length(layout->spans[1][SOURCE]);
    const int from_width  = span_length(layout->spans[0][ENCODE]);
    const int from_height = span_length(layout->spans[1][ENCODE]);
    const double aspect   = source_sar * width / height;
    const double stretch  = encode_sar * from_width / from_height / aspect;
    const int stretched   = FFMAX(stretch, 1 / stretch) > SCALER_ACCEPTS;
    const int larger = from_width > SCALER_ACCEPTS * width && from_height > SCALER_ACCEPTS * height;

    if (from_width == width && from_height == height)
        return;
    g->rescaled = !larger;
    if (larger)
        ADD_FILTER(g->encode_filter, "scale=%d:%d:flags=%s+accurate_rnd+bitexact", width, height,
                   scaler);
    if (stretched) {
        const AVRational ratio = av_d2q(aspect, 10000);

        ADD_FILTER(g->encode_filter, "setdar=%d/%d:max=10000", ratio.num, ratio.den);
    }
    ADD_CLAUSE(
        g->description, "%s the encode%s from %dx%d to %dx%d", stretched ? "stretched" : "scaled",
        larger ? ", which is larger than its source," : "", from_width, from_height, width, height);
}

static void describe(Geometry *g, const Layout *layout, const Luma *encode, const Luma *source,
                     const char *scaler)
{
    const int transposed = layout->orientation >> 2;

    if (layout->orientation) {
        ADD_FILTER(g->encode_filter, "%s", orientations[layout->orientation].filter);
        ADD_CLAUSE(g->description, "%s to match the source (%s)",
                   orientations[layout->orientation].description, g->encode_filter);
    }
    add_crop(g, layout, ENCODE, encode->size[transposed], encode->size[!transposed]);
    add_crop(g, layout, SOURCE, source->size[0], source->size[1]);
    add_scaling(g, layout, transposed ? 1 / encode->sar : encode->sar, source->sar, scaler);
    if (!*g->description)
        ADD_CLAUSE(g->description, "the pictures match as they are");
    g->description[0] = av_toupper(g->description[0]);
    av_strlcat(g->description, ".", sizeof(g->description));
}

int geometry_find(Geometry *geometry, const AVFrame *encode, const AVFrame *const *sources,
                  int nb_sources, int from_start, const char *scaler)
{
    SwsContext *sws = NULL;
    Luma *lumas     = NULL; // the encode's, then the source's
    Fit *fits       = NULL;
    Layout layout;
    int ret = 0;

    *geometry = (Geometry){ 0 };
    if (!nb_sources || FFMIN(encode->width, encode->height) < LAYOUT_MIN_SIZE ||
        FFMIN(sources[0]->width, sources[0]->height) < LAYOUT_MIN_SIZE)
        return 0;
    for (int i = 1; i < nb_sources; i++)
        if (sources[i]->width != sources[0]->width || sources[i]->height != sources[0]->height)
            return 0;

    if (!(sws = sws_alloc_context()) || !(lumas = av_calloc(1 + nb_sources, sizeof(*lumas))))
        ret = AVERROR(ENOMEM);
    for (int i = 0; i <= nb_sources && ret >= 0; i++)
        ret = luma_init(&lumas[i], sws, i ? sources[i - 1] : encode);
    if (ret >= 0)
        ret = search_fits(&fits, lumas, lumas + 1, nb_sources);
    if (ret > 0)
        ret = choose(fits, ret, lumas, lumas + 1, nb_sources, from_start, &layout);
    if (ret > 0)
        describe(geometry, &layout, lumas, lumas + 1, scaler);

    for (int i = 0; lumas && i <= nb_sources; i++)
        luma_uninit(&lumas[i]);
    av_free(lumas);
    av_free(fits);
    sws_free_context(&sws);
    return ret;
}
